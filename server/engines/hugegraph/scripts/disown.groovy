// A request that opens a graph while the server is closing it would be given that one, closed, for good.
org.apache.hugegraph.HugeFactory.remove(graph)
true
