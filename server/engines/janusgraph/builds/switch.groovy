import org.janusgraph.graphdb.types.TypeDefinitionCategory

// JanusGraph's own actions cannot disable an index that is INSTALLED, nor enable only some keys of a mixed one.
def setStatus = { system, index, SchemaStatus status, keys ->
  def vertex = system.getSchemaVertex(index)
  system.setStatus(vertex, status, (isMixed(index) ? keys : []) as Set)
  system.@updatedTypes.addAll([vertex] + (index instanceof RelationTypeIndex ? [index.type] : index.fieldKeys.toList()))
}

def answer = judged { input ->
  onIndex(input, null) { opened, system, index ->
    def statuses = statusesOf(index)
    def keysThat = { test -> isMixed(index) ? index.fieldKeys.findAll { test(index.getIndexStatus(it)) } : [] }
    def unfinished = keysThat { it != SchemaStatus.ENABLED && !isOff(it) }
    if (input.step == 'enabling') {
      // A key that was added after the fill began is INSTALLED.
      if (SchemaStatus.REGISTERED in statuses)
        setStatus(system, index, SchemaStatus.ENABLED, keysThat { it == SchemaStatus.REGISTERED })
    } else if (input.step == 'removing') {
      if (!(SchemaStatus.ENABLED in statuses)) {
        // A registration that could not be called off may have ended since.
        if (statuses.any { it != SchemaStatus.DISCARDED }) setStatus(system, index, SchemaStatus.DISCARDED, keysThat { true })
        system.updateIndex(indexNamed(system, input.index), SchemaAction.DROP_INDEX)
      }
    } else if (input.goal == 'build' && SchemaStatus.ENABLED in statuses) {
      // Only the keys that the build was adding are taken away.
      def vertex = system.getSchemaVertex(index)
      vertex.getEdges(TypeDefinitionCategory.INDEX_FIELD, Direction.OUT).findAll { it.vertex(Direction.IN) in unfinished }*.remove()
      system.@updatedTypes.addAll([vertex] + unfinished)
    } else if (!statuses.every(isOff)) {
      setStatus(system, index, SchemaStatus.DISABLED, keysThat { !isOff(it) })
    }
    system.commit()
    null
  }
}
