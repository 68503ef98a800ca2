def bound = { input ->
  String name = input.name
  def configured = configurationOf(name)
  if (configured == null && managementGraph != null) {
    onVertex(name) { vertex, transaction ->
      def record = recordIn(vertex)
      if (!isUnpublished(record, input.uid)) return
      vertex.property('graphwarden.record').remove()
      (record.settings + [Template_Configuration: false]).each { setting, given ->
        if (setting != 'graph.graphname') vertex.property(setting, given)
      }
    }
    configured = configurationOf(name)
  }
  def opened = openGraph(name)
  if (opened != null && !isConfigured(opened)) return opened
  if (configured == null)
    refuse "No graph is configured as ${name}, and this server's YAML file does not name it."
  // The server missed the drop of an earlier graph of this name.
  if (opened != null && uidOf(opened) != configured['graphwarden.uid']) ConfiguredGraphFactory.close(name)
  ConfiguredGraphFactory.open(name)
}

// Says whether it switched the graph's cache off.
def answer = judged { input ->
  def opened = bound(input)
  input.uncached && stopCaching(opened)
}
