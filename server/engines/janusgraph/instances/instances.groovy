def answer = judged { input ->
  openGraphs().findAll { input.graphs == null || it.key in input.graphs }.findResults { name, opened ->
    try {
      [graph: name, instances: instancesOf(opened), installed: input.graphs == null ? [] : managing(opened) { installedIn(it)*.name() }]
    } catch (RuntimeException failure) {
      // A graph that is being closed or has lost its keyspace has its own alert, and must not hide the others.
      if (input.graphs != null && opened.isOpen()) throw failure
      null
    }
  }
}
