// An index in Elasticsearch is named PREFIX_STORE, so that graphs can come to share one.
def prefixOf = { options, String backing ->
  options.has(Options.INDEX_NAME, backing) ? options.get(Options.INDEX_NAME, backing) :
    options.has(Options.GRAPH_NAME) ? options.get(Options.GRAPH_NAME) : Options.INDEX_NAME.defaultValue
}
def storedAs = { opened, String backing, String store -> prefixOf(opened.configuration.configuration, backing) + '_' + store.toLowerCase() }
def mixedIndexes = { opened ->
  managing(opened) { system ->
    system.getGraphIndexes(org.apache.tinkerpop.gremlin.structure.Element).findAll { it.isMixedIndex() }
      .collect { [backing: it.backingIndex, name: storedAs(opened, it.backingIndex, it.baseIndex.storeName)] }
  }
}

// Another graph that has this index. One that is not open here counts if its prefix allows that it has.
def sharerOf = { String index, String but ->
  def mayHave = { options -> options.getContainedNamespaces(Options.INDEX_NS).any { index.startsWith(prefixOf(options, it) + '_') } }
  def opened = openGraphs()
  opened.find { it.key != but && mayHave(it.value.configuration.configuration) && index in mixedIndexes(it.value)*.name }?.key ?:
    allConfigurations().find {
      it['graph.graphname'] != but && !opened.containsKey(it['graph.graphname']) && mayHave(optionsOf(it))
    }?.get('graph.graphname')
}
