// A graph's rows in the order of the storage. JanusGraph's own scan cannot be resumed, so on Cassandra they are paged
// by token.
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel
import com.datastax.oss.driver.api.core.cql.SimpleStatement
import java.nio.ByteBuffer
import org.janusgraph.diskstorage.cql.CQLConfigOptions
import org.janusgraph.diskstorage.cql.CQLStoreManager
import org.janusgraph.diskstorage.keycolumnvalue.KeyRangeQuery
import org.janusgraph.diskstorage.util.BufferUtil
import org.janusgraph.diskstorage.util.StaticArrayBuffer

def bufferOf = { String hex -> StaticArrayBuffer.of(hex.decodeHex()) }
def hexOf = { buffer -> buffer.getBytes(0, buffer.length()).encodeHex().toString() }

// A statement that reads as consistently as the graph does.
def statementOf = { graph, String text, List values ->
  def level = DefaultConsistencyLevel.valueOf(graph.configuration.configuration.get(CQLConfigOptions.READ_CONSISTENCY))
  SimpleStatement.newInstance(text, values as Object[]).setConsistencyLevel(level)
}

def rowsAfter = { graph, tx, String after, int limit ->
  def manager = graph.backend.storeManager
  if (manager instanceof CQLStoreManager) {
    def from = after == null ? '' : ' WHERE token(key) > token(?)'
    def text = 'SELECT DISTINCT key FROM ' + manager.getKeyspaceName() + '.edgestore' + from + ' LIMIT ' + limit
    def values = after == null ? [] : [ByteBuffer.wrap(after.decodeHex())]
    return manager.session.execute(statementOf(graph, text, values)).collect { StaticArrayBuffer.of(it.getByteBuffer(0)) }
  }
  if (!graph.backend.storeFeatures.hasOrderedScan())
    throw new IllegalStateException('This storage backend cannot be read in pages.')
  def range = new KeyRangeQuery(bufferOf((after ?: '') + '00'), BufferUtil.oneBuffer(128), graph.vertexExistenceQuery)
  def keys = tx.txHandle.edgeStoreKeys(range)
  try {
    return keys.take(limit).toList()
  } finally {
    keys.close()
  }
}

// The share of all rows that come up to this one, where Cassandra spreads them evenly. Otherwise null.
def shareUpTo = { graph, row ->
  def manager = graph.backend.storeManager
  if (!(manager instanceof CQLStoreManager)) return null
  def text = 'SELECT token(key) FROM ' + manager.getKeyspaceName() + '.edgestore WHERE key = ? LIMIT 1'
  def token = manager.session.execute(SimpleStatement.newInstance(text, row.asByteBuffer())).one()?.getObject(0)
  token instanceof Long ? (token as double) / Math.pow(2, 64) + 0.5d : null
}
