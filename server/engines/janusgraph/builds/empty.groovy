// Deletes a disabled index's entries, by a job that goes on after the script. Gives the rows that it has read, or null at the end.
def answer = judged { input ->
  onIndex(input, null) { opened, system, index ->
    def job = system.getIndexJobStatus(index)
    if (job != null && !job.isDone())
      return job.intermediateResult.get(org.janusgraph.diskstorage.keycolumnvalue.scan.ScanMetrics.Metric.SUCCESS)
    def statuses = statusesOf(index)
    // One with keys in use is a mixed index that has only lost those that were being added.
    if (SchemaStatus.ENABLED in statuses || statuses.every { it == SchemaStatus.DISCARDED }) return null
    // The documents of another graph may be there too, and then all stay.
    def shared = isMixed(index) && sharerOf(storedAs(opened, index.backingIndex, index.baseIndex.storeName), input.graph) != null
    system.updateIndex(index, shared ? SchemaAction.MARK_DISCARDED : SchemaAction.DISCARD_INDEX)
    system.commit()
    0
  }
}
