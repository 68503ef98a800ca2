// Each process that opens a graph writes an instance into it, and removes that when it closes the graph.
def instancesOf = { opened ->
  def stored = opened.backend.globalSystemConfig.asReadConfiguration()
  stored.getKeys('system-registration.').findAll { it.endsWith('.startup-time') }
    .collect { [id: it.tokenize('.')[1], openedAt: stored.get(it, java.time.Instant).toEpochMilli()] }
}
def installedIn = { system ->
  system.getGraphIndexes(org.apache.tinkerpop.gremlin.structure.Element)
    .findAll { index -> index.fieldKeys.any { index.getIndexStatus(it).name() == 'INSTALLED' } } +
    system.getRelationTypes(org.janusgraph.core.RelationType)
      .collectMany { system.getRelationIndexes(it).toList() }.findAll { it.indexStatus.name() == 'INSTALLED' }
}

// A registration sets REGISTERED whenever it ends, even over ENABLED. So those that still wait here are called off.
def registerAgain = { opened, system, index ->
  def vertexId = system.getSchemaVertex(index).longId()
  opened.@managementLogger.@evictionTriggerMap.values().each { waiting ->
    waiting.@updatedTypeTriggers.removeIf { it.class.simpleName == 'UpdateStatusTrigger' && it.@schemaVertexId == vertexId }
  }
  system.updateIndex(index, org.janusgraph.core.schema.SchemaAction.REGISTER_INDEX)
}
