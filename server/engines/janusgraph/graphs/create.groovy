import org.janusgraph.diskstorage.configuration.ConfigElement
import org.janusgraph.diskstorage.configuration.ConfigOption

// In a configuration a comma parts a list, and ${...} is looked up, twice over.
def asItem = { item -> item.toString().replace('\\', '\\\\').replace(',', '\\,') }
def settingsOf = { opened, String prefix ->
  // The public getter gives a copy that has been parsed again, and so has cut each value at its first comma.
  def source = opened.configuration.@configurationAtOpen.commonConfiguration
  source.getKeys(prefix).toList().collectEntries { [(it): [source.getProperty(it)].flatten().collect(asItem).join(',')] }
}

def inherited = {
  def template = ConfiguredGraphFactory.templateConfiguration
  if (template != null) return template.collectEntries { [(it.key): it.value.toString()] }
  // A graph from a file speaks for the server. One that was created may have been given an index of its own.
  def model = openGraphs().sort { a, b -> isConfigured(a.value) <=> isConfigured(b.value) ?: a.key <=> b.key }
    .findResult { settingsOf(it.value, 'index') ?: null }
  settingsOf(managementGraph, 'storage') + (model ?: [:])
}

def asked = { Map config ->
  org.janusgraph.core.util.ReflectiveConfigOptionLoader.INSTANCE.loadStandard(Options)
  config.collectEntries { name, given ->
    def option = null
    // Whatever is under `ext` goes to the index or the driver as it is.
    if (!name.contains('.ext.')) {
      try {
        option = ConfigElement.parse(Options.ROOT_NS, name).element
      } catch (IllegalArgumentException unknown) {
        refuse "config.${name}: ${unknown.message}"
      }
      if (!(option instanceof ConfigOption)) refuse "config.${name}: this is a group of settings, and not one"
    }
    [(name): (option?.datatype?.isArray() ? given : asItem(given)).replace('${', '$$${')]
  }
}

def settingsFor = { input ->
  def settings = inherited() + ['tx.log-tx': 'true', 'cache.db-cache': 'false']
  // Each of these would make the new graph one with another.
  settings.keySet().removeAll(['storage.cql.keyspace', 'graph.unique-instance-id', 'schema.init.drop-before-startup'])
  settings += asked(input.config) + ['graph.graphname': input.name, 'graphwarden.uid': input.uid]
  optionsOf(settings).getContainedNamespaces(Options.INDEX_NS).each { settings['index.' + it + '.index-name'] = input.indexName }
  settings
}

def claim = { input ->
  if (openGraph(input.name) != null || graphManager.getTraversalSource(input.name) != null ||
      graphManager.getTraversalSource(input.name + '_traversal') != null)
    refuse "The server already binds the name ${input.name} or ${input.name}_traversal, and the graph would take its place."
  def settings = settingsFor(input)
  def options = optionsOf(settings)
  requireCql(options, 'creates')
  def keyspace = keyspaceOf(options)
  def advice = 'Choose another name, or set storage.cql.keyspace in config.'
  if (!(keyspace ==~ /\w{1,48}/) || CqlIdentifier.fromInternal(keyspace).asCql(true) != keyspace)
    refuse "Cassandra does not take ${keyspace} as the name of a keyspace. ${advice}"
  if (keyspaceExists(settings)) refuse "The keyspace ${keyspace} exists already, and was left as it is. ${advice}"
  def record = [uid: input.uid, stage: 'claimed', settings: settings]
  onVertex(input.name) { vertex, transaction ->
    if (vertex != null) postpone "${input.name} was configured meanwhile."
    putRecord(transaction.addVertex(T.label, 'Configuration', 'graph.graphname', input.name), record)
  }
  record
}

// Gives the uid of an unfinished graph that is in the way, if there is one.
def answer = judged(announced { input ->
  if (managementGraph == null)
    refuse 'The server has no ConfiguredGraphFactory. Add ConfigurationManagementGraph to the graphs in its YAML file.'
  def configured = configurationOf(input.name)
  if (configured != null)
    return configured['graphwarden.uid'] == input.uid ? null : refuse("Another graph is configured as ${input.name}.")
  def record = recordOf(input.name) ?: claim(input)
  if (record.uid != input.uid || record.withdrawn) return record.uid
  if (record.stage == 'opened') return null

  def requireOwned = { stored ->
    if (!isOwnedBy(stored, input.uid))
      refuse "Another graph has taken the keyspace ${keyspaceOf(optionsOf(record.settings))}, which was left as it is."
  }
  inKeyspace(record.settings) { stored, session ->
    requireOwned(stored)
    stored.set('graphwarden.uid', input.uid)
  }
  // Of two creates that ask for one keyspace at once, only the last to have written its uid goes on.
  privately(record.settings) { requireOwned(it.backend.globalSystemConfig) }
  onVertex(input.name) { vertex, transaction ->
    def now = recordIn(vertex)
    if (now?.uid != input.uid) postpone "The create of ${input.name} was given up meanwhile."
    putRecord(vertex, now + [stage: 'opened'])
  }
  null
})
