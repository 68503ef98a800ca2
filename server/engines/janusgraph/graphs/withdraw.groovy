// Turns a graph's configuration into a record of its drop. With `dryRun` it leaves a configuration as it is, and
// only refuses what must not be dropped.

// Gives `absent`, `recorded` when only a record is left, or `configured`.
def answer = judged(announced { input ->
  String name = input.name
  def configured = configurationOf(name)
  def opened = openGraph(name)
  if (configured == null) {
    def recorded = managementGraph != null && onVertex(name) { vertex, transaction ->
      def record = recordIn(vertex)
      if (record?.uid != input.uid) return false
      if (!record.withdrawn) putRecord(vertex, record + [withdrawn: true])
      true
    }
    if (recorded) return 'recorded'
    if (opened == null || isConfigured(opened) || input.created) return 'absent'
    refuse "${name} is named in the server's YAML file, so the server would make it again at its next start. " +
      'Take it out of that file on every server, restart them, and drop its keyspace in Cassandra.'
  }
  if (input.created && configured['graphwarden.uid'] != input.uid) return 'absent'

  def options = optionsOf(configured)
  requireCql(options, 'drops')
  def sharer = keyspaceSharer(options, name)
  if (sharer != null)
    refuse "The graph ${sharer} has the keyspace ${keyspaceOf(options)} too. " +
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

  opened.backend.globalSystemConfig.set('graphwarden.uid', input.uid)
  def record = [uid: input.uid, stage: 'opened', withdrawn: true, settings: configured.collectEntries { [(it.key): it.value.toString()] }, indexes: indexes*.name]
  onVertex(name) { vertex, transaction ->
    vertex.properties().toList().findAll { it.key() != 'graph.graphname' }*.remove()
    putRecord(vertex, record)
  }
  'recorded'
})
