import org.janusgraph.diskstorage.keycolumnvalue.KeySliceQuery
import org.janusgraph.diskstorage.log.kcvs.KCVSLog
import org.janusgraph.diskstorage.util.BufferUtil
import org.janusgraph.graphdb.database.log.LogTxStatus
import org.janusgraph.graphdb.database.log.TransactionLogHeader

// The entries of the write-ahead log from `start` and before `until`, unordered. `until` is `end`, unless the page is
// full first. The log has a row for each partition, bucket and slice of time, and its columns begin with the time.
def logPage = { graph, long start, long end ->
  final int MOST_ENTRIES = 4000, MOST_BYTES = 16 << 20, MOST_SLICES = 20, FETCH_BYTES = 1 << 20
  def log = graph.backend.systemTxLog
  def manager = log.@manager
  def times = log.@times
  long perMs = times.getTime(java.time.Instant.ofEpochMilli(1))
  def fetched = []
  long bytes = 0, until = start
  def storeTx = log.openTx()
  try {
    def full = { until > start && (fetched.size() >= MOST_ENTRIES || bytes >= MOST_BYTES) }
    for (int slices = 0; until < end && slices < MOST_SLICES && !full(); slices++) {
      long slice = Math.floorDiv(until * perMs, KCVSLog.TIMESLICE_INTERVAL)
      long stop = Math.min(end, Math.floorDiv((slice + 1) * KCVSLog.TIMESLICE_INTERVAL, perMs))
      def rows = []
      for (int partition = 0; partition < 1 << manager.@partitionBitWidth; partition++) {
        for (int bucket = 0; bucket < log.@numBuckets; bucket++)
          rows << [key: log.getLogKey(partition, bucket, (int) slice), next: BufferUtil.getLongBuffer(until * perMs), done: until, limit: 16]
      }
      // An entry holds a whole transaction, so a fetch grows only while entries prove small.
      while (until < stop && !full()) {
        def row = rows.min { it.done }
        def query = new KeySliceQuery(row.key, row.next, BufferUtil.getLongBuffer(stop * perMs)).setLimit(row.limit)
        def entries = log.@store.getSlice(query, storeTx)
        fetched.addAll(entries)
        bytes += entries.byteSize
        if (entries.size() < row.limit) row.done = stop
        else {
          def last = entries.get(entries.size() - 1)
          row.next = BufferUtil.nextBiggerBuffer(last.column)
          row.done = Math.floorDiv(last.getLong(0), perMs)
          row.limit = (int) Math.max(1, Math.min(Math.min(row.limit * 8, 256), Math.floorDiv((long) FETCH_BYTES * row.limit, (long) entries.byteSize)))
        }
        until = rows*.done.min()
      }
    }
  } finally {
    storeTx.rollback()
  }
  def serializer = graph.dataSerializer
  def entries = []
  for (raw in fetched) {
    long at = Math.floorDiv(raw.getLong(0), perMs)
    if (at >= until) continue
    def message = log.parseMessage(raw)
    entries << [at: at, sender: message.senderId, entry: TransactionLogHeader.parse(message.content, serializer, times)]
  }
  [until: until, entries: entries]
}
