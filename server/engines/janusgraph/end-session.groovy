// A server rolls nothing back when a session's connection closes, and an open transaction holds up every new index.
def manager = org.janusgraph.graphdb.management.JanusGraphManager.instance
def values = binding.variables.values().toList()
def graphs = values.findAll { it instanceof org.janusgraph.core.JanusGraph } + (manager?.graphNames?.collect { manager.getGraph(it) } ?: [])
graphs.each { if (it instanceof org.janusgraph.core.JanusGraph && it.isOpen() && it.tx().isOpen()) it.tx().rollback() }
values.each {
  if ((it instanceof org.janusgraph.core.schema.JanusGraphManagement || it instanceof org.janusgraph.core.JanusGraphTransaction) && it.isOpen()) it.rollback()
}
[]
