// The graphs that a server has open. It has no such manager unless its YAML file asks for one.
def graphManager = org.janusgraph.graphdb.management.JanusGraphManager.instance
def openGraph = { String name ->
  def found = graphManager?.getGraph(name)
  found instanceof org.janusgraph.core.JanusGraph && found.isOpen() ? found : null
}
def openGraphs = { graphManager.graphNames.collectEntries { [(it): openGraph(it)] }.findAll { it.value != null } }
