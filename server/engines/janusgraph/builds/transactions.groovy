// Counts the transactions that stay open for as long as it watches, and may roll them back.
def answer = judged { input ->
  def lasting = openGraph(input.graph)?.openTransactions?.toList() ?: []
  for (long until = System.currentTimeMillis() + input.watchMs; lasting && System.currentTimeMillis() < until; Thread.sleep(100))
    lasting.retainAll { it.isOpen() }
  if (!input.rollBack) return lasting.size()
  lasting.each { if (it.isOpen()) it.rollback() }
  0
}
