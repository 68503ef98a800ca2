def answer = judged { input ->
  String name = input.name
  def opened = openGraph(name)
  if (opened == null) refuse "The server has not bound ${name}."
  if (isConfigured(opened)) {
    if (!graphManager.getTraversalSource(name + '_traversal')?.graph.is(opened))
      refuse "The server has not bound ${name}_traversal."
    if (input.created && uidOf(opened) != input.uid && uidOf(opened) != configurationOf(name)?.get('graphwarden.uid'))
      refuse "The server still has an earlier graph open as ${name}."
  }
  if (input.tested) loadSchema(opened, input.refresh)
  managing(opened) { system ->
    // A lookup reads the storage as a scan would, and query.force-index allows it.
    system.wrappedTx.traversal().V(opened.getIDManager().toVertexId(1)).hasNext()
    def configuredToCache = { -> opened.configuration.configuration.get(org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.DB_CACHE) }
    [schema: schemaIn(system), caches: input.tested ? cachesData(opened) : configuredToCache()]
  }
}
