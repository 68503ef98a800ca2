def answer = judged { input ->
  def configured = allConfigurations()
  def fromFiles = openGraphs().findAll { !it.value.is(managementGraph) && !isConfigured(it.value) }
  configured.collect { [name: it['graph.graphname'], uid: it['graphwarden.uid']] } +
    fromFiles.collect { [name: it.key, uid: null] }
}
