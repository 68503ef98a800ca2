// Reaches a graph's keyspace without opening the graph, which would make the keyspace and need its index.
import com.datastax.oss.driver.api.core.CqlIdentifier
import org.janusgraph.diskstorage.cql.CQLStoreManager
import org.janusgraph.diskstorage.cql.builder.CQLProgrammaticConfigurationLoaderBuilder
import org.janusgraph.diskstorage.cql.builder.CQLSessionBuilder

def requireCql = { options, String doing ->
  def backend = options.has(Options.STORAGE_BACKEND) ? options.get(Options.STORAGE_BACKEND) : 'not set'
  if (backend != 'cql') refuse "Graphwarden ${doing} graphs only where storage.backend is cql, and here it is ${backend}."
}
def keyspaceOf = { options ->
  def name = CQLStoreManager.determineKeyspaceName(options)
  name.startsWith('"') ? name.replace('"', '') : name.toLowerCase()
}

def keyspaceExists = { Map settings ->
  def options = optionsOf(forDefinitions(settings))
  def port = options.has(Options.STORAGE_PORT) ? options.get(Options.STORAGE_PORT) : 9042
  def session = new CQLSessionBuilder().build(options, options.get(Options.STORAGE_HOSTS), port,
    options.get(Options.CONNECTION_TIMEOUT), new CQLProgrammaticConfigurationLoaderBuilder())
  try {
    session.execute('SELECT keyspace_name FROM system_schema.keyspaces').any { it.getString(0) == keyspaceOf(options) }
  } finally {
    session.close()
  }
}

// Gives `work` the settings that the keyspace itself holds, and its session. It makes the keyspace if that is absent.
def inKeyspace = { Map settings, work ->
  def options = optionsOf(forDefinitions(settings))
  def store = new CQLStoreManager(options)
  try {
    work(new org.janusgraph.diskstorage.configuration.backend.builder.KCVSConfigurationBuilder()
      .buildStandaloneGlobalConfiguration(store, options), store.session)
  } finally {
    store.close()
  }
}

// A create writes its uid before it first opens the graph, and a drop before it withdraws it. So a graph that was
// opened without one is another's.
def isOwnedBy = { stored, String uid ->
  def holder = stored.get('graphwarden.uid', String)
  holder == null ? !stored.getKeys('').iterator().hasNext() : holder == uid
}

// Another graph, configured or from a file, that has this keyspace. Hosts are not compared, as two names may be one Cassandra.
def keyspaceSharer = { options, String but ->
  def others = allConfigurations().collectEntries { [(it['graph.graphname']): optionsOf(it)] } +
    openGraphs().findAll { !isConfigured(it.value) }.collectEntries { [(it.key): it.value.configuration.configuration] }
  others.find { name, other ->
    name != but && other.has(Options.STORAGE_BACKEND) && other.get(Options.STORAGE_BACKEND) == 'cql' && keyspaceOf(other) == keyspaceOf(options)
  }?.key
}
