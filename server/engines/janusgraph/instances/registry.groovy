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

def isRegistration = { trigger -> trigger.class.simpleName == 'UpdateStatusTrigger' }

// The registrations that wait on this server: for which indexes, and how many instances have yet to answer.
def registrationsOn = { opened ->
  opened.@managementLogger.@evictionTriggerMap.values().collect { waiting ->
    [indexes: waiting.@updatedTypeTriggers.findAll(isRegistration).collect { it.@schemaVertexId }, unheard: waiting.@instancesToBeAcknowledged.size()]
  }
}
