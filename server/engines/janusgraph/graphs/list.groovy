def answer = judged { input ->
  rereadConfigurations()
  def configured = managementGraph == null ? [] : ConfiguredGraphFactory.configurations
  def fromFiles = openGraphs().findAll { !it.value.is(managementGraph) && !isConfigured(it.value) }
  configured.collect { [name: it['graph.graphname'], uid: it['graphwarden.uid']] } +
    fromFiles.collect { [name: it.key, uid: null] }
}
