import org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration as Settings

// How this server logs each graph that it has open. It reads no storage.
def answer = { input ->
  def graphs = openGraphs().collect { name, graph ->
    def settings = graph.configuration
    def all = settings.configuration
    [
      name: name,
      logged: settings.hasLogTransactions(),
      batchLoading: settings.isBatchLoading(),
      writeMs: settings.maxWriteTime.toMillis(),
      logWriteMs: all.get(org.janusgraph.diskstorage.log.kcvs.KCVSLog.LOG_MAX_WRITE_TIME, 'tx').toMillis(),
      keptMs: all.has(Settings.LOG_STORE_TTL, 'tx') ? all.get(Settings.LOG_STORE_TTL, 'tx').toMillis() : null,
    ]
  }
  [startedAt: java.lang.management.ManagementFactory.runtimeMXBean.startTime, now: System.currentTimeMillis(), graphs: graphs]
}
