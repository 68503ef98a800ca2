def source = graph.traversal()
(elements == 'edges' ? source.E() : source.V()).count().next()
