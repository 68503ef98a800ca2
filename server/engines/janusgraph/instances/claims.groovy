def answer = judged { input ->
  [
    prefix: instancePrefix(),
    startedAt: runtime.startTime,
    now: System.currentTimeMillis(),
    bound: openGraphs().collect { [graph: it.key, id: it.value.configuration.uniqueGraphId] }
  ]
}
