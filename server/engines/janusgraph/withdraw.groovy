// Turns a graph's configuration into a record of its drop. With `dryRun` it only refuses what must not be dropped.
def sameKeyspace = { a, b ->
  // Hosts are not compared, as two names may be one Cassandra.
  b.has(Options.STORAGE_BACKEND) && b.get(Options.STORAGE_BACKEND) == 'cql' && keyspaceOf(a) == keyspaceOf(b)
}

// Gives `absent`, `recorded` when only a record is left, or `configured`.
def answer = judged { input ->
  String name = input.name
  def configured = configurationOf(name)
  def opened = openGraph(name)
  if (configured == null) {
    if (recordOf(name)?.uid == input.uid) return 'recorded'
    if (opened == null || isConfigured(opened) || input.created) return 'absent'
    refuse "${name} is named in the server's YAML file, so the server would make it again at its next start. " +
      'Take it out of that file on every server, restart them, and drop its keyspace in Cassandra.'
  }
  if (input.created && configured['graphwarden.uid'] != input.uid) return 'absent'

  def options = optionsOf(configured)
  requireCql(options, 'drops')
  def others = ConfiguredGraphFactory.configurations.collectEntries { [(it['graph.graphname']): optionsOf(it)] } +
    openGraphs().findAll { !isConfigured(it.value) }.collectEntries { [(it.key): it.value.configuration.configuration] }
  def sharer = others.find { it.key != name && sameKeyspace(options, it.value) }
  if (sharer != null)
    refuse "The graph ${sharer.key} has the keyspace ${keyspaceOf(options)} too. " +
      "To remove only the name ${name}, use ConfiguredGraphFactory.removeConfiguration."
  opened = ConfiguredGraphFactory.open(name)
  def indexes = mixedIndexes(opened)
  // A drop that could not reach the index would stop halfway.
  indexes*.backing.unique().each { backing ->
    try {
      opened.backend.indexInformation[backing].exists()
    } catch (Exception failure) {
      refuse "Its index backend ${backing} cannot be reached: ${failure.cause?.message ?: failure.message}"
    }
  }
  if (input.dryRun) return 'configured'

  def record = [uid: input.uid, stage: 'withdrawn', settings: configured.collectEntries { [(it.key): it.value.toString()] }, indexes: indexes*.name]
  onVertex(name) { vertex, transaction ->
    vertex.properties().toList().findAll { it.key() != 'graph.graphname' }*.remove()
    putRecord(vertex, record)
  }
  'recorded'
}
