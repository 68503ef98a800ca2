// Each transaction that began in a stretch of the log, as [when, when it settled].
def answer = { input ->
  def page = reading(input.graph) { graph, tx -> logPage(graph, input.start as long, input.end as long) }
  def begun = [:], settled = [:]
  for (one in page.entries) {
    def status = one.entry.status
    // PRIMARY_SUCCESS is written along with the data, and before the indexes, so it settles nothing.
    def into = status == LogTxStatus.PRECOMMIT ? begun
      : status == LogTxStatus.SECONDARY_SUCCESS || status == LogTxStatus.COMPLETE_SUCCESS ? settled : null
    // An instance numbers its transactions from 1 at each start, and may keep its id.
    into?.put([one.sender, one.entry.header.id, one.entry.header.timestamp], one.at)
  }
  [until: page.until, transactions: begun.collect { id, at -> [at, settled[id]] }]
}
