// A page of vertices with their documents, from one range query in place of a query for each. It gives null where it
// does not apply: for edges and properties, on other storage than Cassandra, and when one row overruns
// `bytes` by as much again.
import java.nio.ByteBuffer
import org.janusgraph.diskstorage.cql.CQLStoreManager
import org.janusgraph.diskstorage.util.StaticArrayBuffer
import org.janusgraph.diskstorage.util.StaticArrayEntry
import org.janusgraph.diskstorage.util.StaticArrayEntryList
import org.janusgraph.graphdb.database.util.IndexRecordUtil
import org.janusgraph.graphdb.internal.ElementCategory

def answer = { input ->
  reading(input.graph) { graph, tx ->
    def index = mixedIndex(tx, input.store)
    def manager = graph.backend.storeManager
    if (index.element != ElementCategory.VERTEX || !(manager instanceof CQLStoreManager)) return null

    def (head, idManager, documentOf) = [headOfRow(graph), graph.getIDManager(), documentMaker(graph, tx, index)]
    def from = input.row == null ? '' : 'token(key) > token(?) AND '
    def text = 'SELECT key, column1, value FROM ' + manager.getKeyspaceName() + '.edgestore WHERE ' + from + 'column1 < ? ALLOW FILTERING'
    def values = (input.row == null ? [] : [ByteBuffer.wrap(input.row.decodeHex())]) + [head.sliceEnd.asByteBuffer()]
    def cells = manager.session.execute(statementOf(graph, text, values).setPageSize(Math.min(2 * input.limit, 2000))).iterator()

    def (ids, documents) = [[], []]
    long room = input.bytes
    int limit = input.limit
    long until = System.nanoTime() + input.ms * 1000000L
    def cell = cells.hasNext() ? cells.next() : null
    while (cell != null) {
      def key = cell.getBytesUnsafe(0)
      def entries = []
      for (; cell != null && key.equals(cell.getBytesUnsafe(0)); cell = cells.hasNext() ? cells.next() : null) {
        def entry = StaticArrayEntry.of(StaticArrayBuffer.of(cell.getByteBuffer(1)), StaticArrayBuffer.of(cell.getByteBuffer(2)))
        entries << entry
        // The row is then left to a read by id, which has its own bounds.
        if ((room -= entry.length()) < -input.bytes) return null
      }
      def row = StaticArrayBuffer.of(key.duplicate())
      def id = idManager.getKeyID(row)
      if (idManager.isUserVertexId(id) && (!idManager.isPartitionedVertex(id) || idManager.isCanonicalVertexId(id))) {
        def vertex = tx.getInternalVertex(id)
        vertex.addToQueryCache(head, StaticArrayEntryList.of(entries))
        ids << IndexRecordUtil.element2String(id)
        documents << documentOf(vertexExists(graph, tx, vertex) ? vertex : null, ids.last())
      }
      if (cell != null && (ids.size() >= limit || room <= 0 || System.nanoTime() > until))
        return [ids: ids, documents: documents, many: fieldsWithMany(graph, index), next: hexOf(row)]
    }
    [ids: ids, documents: documents, many: fieldsWithMany(graph, index), next: null]
  }
}
