// Fills a server's schema cache from storage, many elements at once: JanusGraph would make four reads for each, one
// after another. With `again` it also replaces what differs, as no server is told when a label gains a property or a connection.
import org.janusgraph.diskstorage.keycolumnvalue.SliceQuery
import org.janusgraph.diskstorage.util.BufferUtil
import org.janusgraph.graphdb.internal.JanusGraphSchemaCategory
import org.janusgraph.graphdb.types.system.BaseKey
import org.janusgraph.graphdb.types.system.BaseLabel

def loadSchema = { opened, boolean again ->
  def cache = opened.schemaCache.class.simpleName == 'MetricInstrumentedSchemaCache' ? opened.schemaCache.@cache : opened.schemaCache
  def cached = { -> cache.@schemaRelations == null ? cache.@schemaRelationsBackup.asMap() : cache.@schemaRelations }
  def parts = [[BaseKey.SchemaName, Direction.OUT], [BaseKey.SchemaDefinitionProperty, Direction.OUT],
    [BaseLabel.SchemaDefinitionEdge, Direction.OUT], [BaseLabel.SchemaDefinitionEdge, Direction.IN]]
    .collect { type, direction -> [slice: opened.@queryCache.getQuery(type, direction), keyOf: { long id -> cache.getIdentifier(id, type, direction) }] }
  if (again) opened.getDBCacheInvalidationService().clearIndexStoreCache()
  def tx = new org.janusgraph.graphdb.transaction.StandardTransactionBuilder(opened.configuration, opened, opened.backend.storeFeatures.keyConsistentTxConfig).start()
  try {
    tx.txHandle.disableCache()
    def ids = JanusGraphSchemaCategory.values().collectMany { category ->
      org.janusgraph.graphdb.query.QueryUtil.getVertices(tx, BaseKey.SchemaCategory, category)*.longId()
    }
    for (some in ids.findAll { again || !cached().containsKey(parts[0].keyOf(it)) }.collate(200)) {
      def rows = some.collect { opened.getIDManager().getKey(it) }
      def stored = tx.txHandle.edgeStoreMultiQuery(rows, new SliceQuery(BufferUtil.zeroBuffer(1), BufferUtil.oneBuffer(128)))
      some.eachWithIndex { long id, int place ->
        def found = parts.collectEntries { part ->
          [(part.keyOf(id)): stored.get(rows[place]).findAll { part.slice.contains(it.column) }]
        }
        if (found.any { key, entries -> cached().containsKey(key) && cached().get(key)?.toList() != entries }) cache.expireSchemaElement(id)
        found.each { key, entries -> cached().putIfAbsent(key, org.janusgraph.diskstorage.util.StaticArrayEntryList.of(entries)) }
      }
    }
  } finally {
    tx.rollback()
  }
}
