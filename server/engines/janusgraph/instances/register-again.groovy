// Calls off the registrations that wait on this server for INSTALLED indexes. With `here`, it begins new ones.
def answer = judged { input ->
  def opened = input.here ? bound(input.graph) : openGraph(input.graph)
  if (opened == null) return null
  endOrphans(opened)
  managing(opened) { system ->
    def indexes = input.index == null ? installedIn(system) :
      [indexNamed(system, input.index)].findAll { it != null && SchemaStatus.INSTALLED in statusesOf(it) }
    def ids = indexes.collect { system.getSchemaVertex(it).longId() }
    opened.@managementLogger.@evictionTriggerMap.values().each { waiting ->
      waiting.@updatedTypeTriggers.removeIf { isRegistration(it) && it.@schemaVertexId in ids }
    }
    if (!input.here) return
    indexes.each { system.updateIndex(it, SchemaAction.REGISTER_INDEX) }
    system.commit()
  }
  null
}
