def answer = judged { input ->
  def opened = openGraphs().findAll { !it.value.is(managementGraph) }
  def hasMixedIndex = { one ->
    try {
      managing(one) { it.getGraphIndexes(org.apache.tinkerpop.gremlin.structure.Element).any { index -> index.isMixedIndex() } }
    } catch (RuntimeException ignored) {
      // A graph that cannot be read fails its proof, which says why.
      false
    }
  }
  rereadConfigurations()
  [
    unlogged: opened.findAll { !it.value.configuration.hasLogTransactions() && hasMixedIndex(it.value) }.keySet().sort(),
    // A drop that is under way still has its record under the name.
    dropped: opened.findAll { name, one ->
      isConfigured(one) && ConfiguredGraphFactory.getConfiguration(name) == null && one.isOpen()
    }.keySet().sort()
  ]
}
