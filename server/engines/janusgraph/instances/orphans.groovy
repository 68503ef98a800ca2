// Rolls back the transactions that nobody can end any more, as a registration waits for every open one.
def endOrphans = { opened ->
  // The management log's reader opens one by accident if another ends while it tells it of a change.
  opened.backend.systemMgmtLog.@readExecutor?.execute { if (opened.tx().isOpen()) opened.tx().rollback() }

  // A session whose connection broke leaves one that is bound to a thread which has ended.
  def fieldOf = { Class type, String name, object -> type.getDeclaredField(name).tap { accessible = true }.get(object) }
  def heldByThreads = { ->
    Thread.allStackTraces.keySet().findResults { fieldOf(Thread, 'threadLocals', it) }
      .collectMany { map -> fieldOf(map.getClass(), 'table', map).findResults { it == null ? null : fieldOf(it.getClass(), 'value', it) } }
  }
  def orphans = opened.openTransactions.findAll { it.configuration.isThreadBound() }
  // One that a thread is just taking up or moving may be missed by one look.
  for (int looks = 0; orphans && looks < 3; looks++) {
    Thread.sleep(100 * looks)
    def held
    try {
      held = heldByThreads()
    } catch (RuntimeException closedFromJava16) {
      return
    }
    orphans.removeAll { tx -> !tx.isOpen() || held.any { tx.is(it) } }
  }
  orphans*.rollback()
}
