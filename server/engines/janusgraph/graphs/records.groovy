// While a graph is being made or dropped, its vertex in the management graph holds only its name and a record:
//   {uid, stage: claimed | opened, withdrawn, settings, indexes}
// So no server binds it, ConfiguredGraphFactory can neither open it nor take its name, and any agent can go on
// with the work. A record is `claimed` only after its keyspace was seen to be absent, and `withdrawn` once its
// drop or rollback has begun.
import org.janusgraph.diskstorage.configuration.BasicConfiguration
import org.janusgraph.diskstorage.configuration.backend.CommonsConfiguration
import org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration as Options
import org.janusgraph.util.system.ConfigurationUtil

def onVertex = { String name, work ->
  for (int attempt = 1; ; attempt++) {
    rereadConfigurations()
    def transaction = managementGraph.newTransaction()
    try {
      def result = work(transaction.traversal().V().has('graph.graphname', name).tryNext().orElse(null), transaction)
      transaction.commit()
      return result
    } catch (org.janusgraph.core.JanusGraphException | org.janusgraph.core.SchemaViolationException failure) {
      // Two transactions that are the first to use a label or a setting both make it. One loses a lock, or finds the name taken.
      if (attempt == 4) throw failure
      Thread.sleep((long) (Math.random() * 500 * attempt))
    } finally {
      if (transaction.isOpen()) transaction.rollback()
    }
  }
}
def recordIn = { vertex ->
  def text = vertex?.property('graphwarden.record')?.orElse(null)
  text == null ? null : new groovy.json.JsonSlurperClassic().parseText(text)
}
def recordOf = { String name -> managementGraph == null ? null : onVertex(name) { vertex, transaction -> recordIn(vertex) } }
def putRecord = { vertex, Map record -> vertex.property('graphwarden.record', groovy.json.JsonOutput.toJson(record)) }

def isUnpublished = { record, String uid -> record?.uid == uid && record.stage == 'opened' && !record.withdrawn }

def commonsOf = { Map settings -> new CommonsConfiguration(ConfigurationUtil.loadMapConfiguration(new HashMap(settings))) }
def optionsOf = { Map settings -> new BasicConfiguration(Options.ROOT_NS, commonsOf(settings), BasicConfiguration.Restriction.NONE) }

// For sessions that make and drop tables. With its schema metadata on, Cassandra's driver waits a second after each.
def forDefinitions = { Map settings ->
  settings + ['storage.cql.metadata-schema-enabled': 'false', 'storage.cql.request-timeout': '45000']
}

// Opens a graph for one script, without binding it.
def privately = { Map settings, work ->
  def opened = org.janusgraph.core.util.GraphFactoryUtils.defineSchemaAndStart(commonsOf(forDefinitions(settings)))
  try {
    work(opened)
  } finally {
    opened.close()
  }
}
