def statusOf = { index, propertyKey -> index.getIndexStatus(propertyKey).name() }

def schemaIn = { system ->
  def propertyKeys = system.getRelationTypes(org.janusgraph.core.PropertyKey).toList()
  def edgeLabels = system.getRelationTypes(org.janusgraph.core.EdgeLabel).toList()
  def common = { type -> [id: type.id().toString(), name: type.name()] }
  def members = { type -> type.mappedProperties()*.name().unique().sort() }
  [
    propertyKeys: propertyKeys.collect { common(it) + [type: it.dataType().simpleName, cardinality: it.cardinality().name()] },
    vertexLabels: system.vertexLabels.collect { common(it) + [members: members(it)] },
    edgeLabels: edgeLabels.collect {
      def connections = it.mappedConnections().collect { [it.outgoingVertexLabel.name(), it.incomingVertexLabel.name()] }
      common(it) + [members: members(it), connections: connections.unique().sort { it.join('\n') }]
    },
    indexes: system.getGraphIndexes(org.apache.tinkerpop.gremlin.structure.Element).collect { index ->
      [
        name: index.name(), on: index.baseIndex.element.name(), label: index.baseIndex.schemaTypeConstraint?.name(),
        mixed: index.isMixedIndex(), unique: index.isUnique(),
        fields: index.fieldKeys.collect { field ->
          def mapping = index.isMixedIndex() ? index.getParametersFor(field).find { it.key() == 'mapping' } : null
          [name: field.name(), status: statusOf(index, field), mapping: mapping?.value()?.toString()]
        }
      ]
    },
    relationIndexes: (propertyKeys + edgeLabels).collectMany { type ->
      system.getRelationIndexes(type).collect { [name: type.name() + ' ' + it.name(), status: it.indexStatus.name()] }
    }
  ]
}

// Other servers are not told when a label gains a property or a connection.
def forgetSchema = { opened ->
  opened.getDBCacheInvalidationService().clearIndexStoreCache()
  def ids = managing(opened) { system ->
    [system.getRelationTypes(org.janusgraph.core.RelationType), system.vertexLabels].collectMany { it*.longId() } +
      system.getGraphIndexes(org.apache.tinkerpop.gremlin.structure.Element).collect { it.baseIndex.schemaBase.longId() }
  }
  ids.each { opened.schemaCache.expireSchemaElement(it) }
}
