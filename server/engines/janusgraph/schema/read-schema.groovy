// What has its default is left out.
def schemaIn = { system ->
  def propertyKeys = system.getRelationTypes(org.janusgraph.core.PropertyKey).toList()
  def edgeLabels = system.getRelationTypes(org.janusgraph.core.EdgeLabel).toList()
  // An edge label would read its own from storage each time.
  def connectionsOf = system.vertexLabels.collectMany { it.mappedConnections() }.groupBy { it.edgeLabel }
  def given = { Map fields -> fields.findAll { it.value && !(it.value in ['DEFAULT', 'MULTI']) } }
  def common = { type ->
    [id: type.id().toString(), name: type.name()] +
      given(ttl: system.getTTL(type).seconds, consistency: system.getConsistency(type).name())
  }
  def members = { type -> type.mappedProperties()*.name().unique().sort() }
  def fieldOf = { index, key ->
    def all = !index.isMixedIndex() ? [:] : index.getParametersFor(key).collectEntries {
      [(it.key()): it.value() instanceof Number || it.value() instanceof Boolean ? it.value() : it.value().toString()]
    }
    def usual = index.isMixedIndex() &&
      all['mapped-name'] == system.wrappedTx.graph.indexSerializer.getDefaultFieldName(key, [] as org.janusgraph.core.schema.Parameter[], index.backingIndex)
    def parameters = all.findAll { !(it.key in ['mapping', 'status']) && !(usual && it.key == 'mapped-name') }.sort()
    [name: key.name(), status: index.getIndexStatus(key).name(), mapping: all.mapping] + given(parameters: parameters)
  }
  [
    propertyKeys: propertyKeys.collect {
      def type = it.dataType()
      def named = type == byte[] || type.name ==~ /java\.(lang|util)\.(String|Integer|Long|Float|Double|Boolean|Date|UUID|Byte|Object|Short|Character)|java\.time\.Instant|.*\.Geoshape/
      common(it) + [type: type.simpleName, cardinality: it.cardinality().name()] + given(className: named ? null : type.name)
    },
    vertexLabels: system.vertexLabels.collect {
      common(it) + [members: members(it)] + given('static': it.isStatic(), partitioned: it.isPartitioned())
    },
    edgeLabels: edgeLabels.collect {
      def connections = connectionsOf.getOrDefault(it.name(), []).collect { [it.outgoingVertexLabel.name(), it.incomingVertexLabel.name()] }
      def signature = it.signature.collect { id -> system.wrappedTx.getExistingPropertyKey(id).name() }.sort()
      common(it) + [members: members(it), connections: connections.unique().sort { it.join('\n') }] +
        given(multiplicity: it.multiplicity().name(), unidirected: it.isUnidirected(), signature: signature)
    },
    indexes: system.getGraphIndexes(org.apache.tinkerpop.gremlin.structure.Element).collect { index ->
      def consistency = system.getConsistency(index).name()
      [
        name: index.name(), on: index.baseIndex.element.name(), label: index.baseIndex.schemaTypeConstraint?.name(),
        mixed: index.isMixedIndex(), unique: index.isUnique(), fields: index.fieldKeys.collect { fieldOf(index, it) }
      ] + (consistency == (index.isUnique() ? 'LOCK' : 'DEFAULT') ? [:] : [consistency: consistency]) + given(
        backend: index.isMixedIndex() && index.backingIndex != 'search' ? index.backingIndex : null,
        inline: index.isCompositeIndex() && index.baseIndex.respondsTo('getInlineFieldKeys') ? index.baseIndex.inlineFieldKeys.toList().sort() : null)
    },
    relationIndexes: (propertyKeys + edgeLabels).collectMany { type ->
      system.getRelationIndexes(type).collect {
        [
          name: type.name() + '/' + it.name(), status: it.indexStatus.name(), type: type.name(), ofEdges: type.isEdgeLabel(),
          keys: it.sortKey*.name(), direction: it.direction.name(), descending: it.sortOrder.name() == 'desc'
        ]
      }
    }
  ]
}
