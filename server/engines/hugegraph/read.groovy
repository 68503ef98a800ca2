g.V(vertexId).count()
