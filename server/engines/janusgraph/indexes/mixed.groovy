// What the scripts on mixed indexes share.
import org.janusgraph.core.schema.SchemaStatus
import org.janusgraph.diskstorage.util.MetricInstrumentedIndexProvider
import org.janusgraph.graphdb.database.management.ManagementSystem

// Reads past the database cache, which knows nothing of other servers' writes.
def reading = { String name, Closure read ->
  def graph = openGraph(name)
  if (graph == null) throw new IllegalStateException("The graph ${name} is not open on this server.")
  def tx = graph.buildTransaction().readOnly().skipDBCacheRead().propertyPrefetching(false).start()
  try {
    return read(graph, tx)
  } finally {
    tx.rollback()
  }
}

def writtenFields = { index ->
  index.fieldKeys.findAll { it.status != SchemaStatus.DISABLED && it.status != SchemaStatus.DISCARDED }
}

def mixedIndex = { tx, String store ->
  def index = ManagementSystem.getGraphIndexDirect(store, tx)
  if (index == null || !index.isMixedIndex() || !writtenFields(index))
    throw new IllegalStateException("The graph has no mixed index ${store} that it writes.")
  index
}

def providerOf = { graph, String backing ->
  def provider = graph.backend.indexInformation[backing]
  provider instanceof MetricInstrumentedIndexProvider ? provider.@indexProvider : provider
}
