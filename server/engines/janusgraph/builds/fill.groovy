// Gives a page of rows to JanusGraph's own job for repairs. Unlike its REINDEX, this can go on on another server,
// and keeps no transaction open, which would hold up every other new index.
import org.janusgraph.diskstorage.StaticBuffer
import org.janusgraph.diskstorage.keycolumnvalue.KeySliceQuery
import org.janusgraph.diskstorage.keycolumnvalue.scan.StandardScanMetrics
import org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration
import org.janusgraph.graphdb.olap.VertexJobConverter
import org.janusgraph.graphdb.olap.job.IndexRepairJob

// Entries are dated back, so that they lose against a delete that had begun when they were read.
long BACKDATE_MS = 600_000

def reading = { opened, work ->
  def tx = opened.buildTransaction().readOnly().skipDBCacheRead().start()
  try {
    work(tx)
  } finally {
    tx.rollback()
  }
}

// The job would let one vertex's entry replace another's.
def duplicateAmong = { opened, type, ids ->
  reading(opened) { tx ->
    def vertices = tx.getVertices(ids as Object[]).toList()
    if (vertices) tx.multiQuery(vertices).properties()
    def entries = vertices.collectMany { vertex ->
      opened.indexSerializer.reindexElement(vertex, type, tx).collect { [vertex: vertex, key: it.key, value: it.entry.getValueAs(StaticBuffer.STATIC_FACTORY)] }
    }
    entries.groupBy { it.key }.values().findResult { sharing ->
      def stored = tx.txHandle.indexQuery(new KeySliceQuery(sharing[0].key, BufferUtil.zeroBuffer(1), BufferUtil.oneBuffer(1)))
      def values = (sharing*.value + stored*.getValueAs(StaticBuffer.STATIC_FACTORY)).toSet()
      values.size() > 1 ? sharing*.vertex*.id() : null
    }
  }
}

def answer = judged { input ->
  onIndex(input, [refusal: 'The graph no longer has the index.']) { opened, system, index ->
    def manager = opened.getIDManager()
    def all = reading(opened) { tx -> rowsAfter(opened, tx, input.after, input.limit) }
    def rows = all.findAll { manager.isUserVertexId(manager.getKeyID(it)) }
    if (rows && !(index instanceof RelationTypeIndex) && index.isUnique()) {
      def type = system.getSchemaVertex(index).asIndexType()
      def suspects = duplicateAmong(opened, type, rows.collect { manager.getKeyID(it) })
      // A value may just have moved from one vertex to another.
      if (suspects && duplicateAmong(opened, type, suspects))
        return [refusal: "The index is unique, and the vertex ${suspects[0]} has the same values as another.".toString()]
    }

    def settings = opened.backend.buildEdgeScanJob().jobConfiguration
    settings.set(GraphDatabaseConfiguration.JOB_START_TIME, System.currentTimeMillis() - BACKDATE_MS)
    def metrics = new StandardScanMetrics()
    def job = VertexJobConverter.convert(opened, new IndexRepairJob(index.name(), index instanceof RelationTypeIndex ? index.type.name() : null))
    job.workerIterationStart(settings, opened.configuration.configuration, metrics)
    try {
      def slices = job.queries
      // The job's own limit would leave out the edges of a vertex that has very many.
      def found = reading(opened) { tx ->
        slices.collect { slice -> rows ? tx.txHandle.edgeStoreMultiQuery(rows, slice.is(slices[0]) ? slice : slice.updateLimit(Integer.MAX_VALUE)) : [:] }
      }
      rows.each { row -> job.process(row, [slices, found*.get(row)].transpose().collectEntries(), metrics) }
    } finally {
      job.workerIterationEnd(metrics)
    }
    def more = all.size() == input.limit
    [read: rows.size(), next: more ? hexOf(all.last()) : null, share: more ? shareUpTo(opened, all.last()) : null]
  }
}
