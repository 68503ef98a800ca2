// The stored setting is for every later opening of the graph. One that is open has read it, so its field is set.
def answer = { input ->
  def graph = openGraph(input.graph)
  if (graph == null) return null
  def system = graph.openManagement()
  try {
    if (system.get('tx.log-tx') != 'true') {
      system.set('tx.log-tx', true)
      system.commit()
    }
  } finally {
    if (system.isOpen() && system.wrappedTx.isOpen()) system.rollback()
  }
  graph.configuration.@logTransactions = true
  null
}
