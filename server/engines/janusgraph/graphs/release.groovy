// An open that read the configuration before it was withdrawn would bind the graph again, and make its keyspace.
def awaitOpens = { String name ->
  def opening = { thread, frames ->
    thread.name.endsWith(announcementOf(name)) || frames.any { it.className == ConfiguredGraphFactory.name && it.methodName == 'open' }
  }
  def threads = Thread.allStackTraces.findAll { opening(it.key, it.value) }.keySet().toList()
  def until = System.nanoTime() + 20_000_000_000
  while (threads) {
    if (System.nanoTime() > until) postpone 'The server is still opening a graph.'
    Thread.sleep(20)
    threads.retainAll { opening(it, it.stackTrace) }
  }
}

def answer = judged { input ->
  String name = input.name
  if (configurationOf(name) != null) return null
  awaitOpens(name)
  // After an eviction only the traversal source is left, and it holds the graph open.
  def opened = graphManager.getGraph(name) ?: graphManager.getTraversalSource(name + '_traversal')?.graph
  if (opened == null || !isConfigured(opened)) return null
  ConfiguredGraphFactory.close(name)
  opened.close()
  null
}
