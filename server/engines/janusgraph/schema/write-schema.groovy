import org.janusgraph.core.schema.Mapping

def TYPES = [String, Integer, Long, Float, Double, Boolean, Date, UUID, Byte, byte[], Object, Short, Character,
  java.time.Instant, org.janusgraph.core.attribute.Geoshape].collectEntries { [(it.simpleName): it] }

def writeIndex = { opened, system, String graphName, write ->
  def mapped = { field -> (field.mapping ? [Mapping.valueOf(field.mapping).asParameter()] : []) as org.janusgraph.core.schema.Parameter[] }
  def existing = system.getGraphIndex(write.name)
  if (existing != null) return write.fields.each { system.addIndexKey(existing, system.getPropertyKey(it.name), mapped(it)) }

  def onVertices = write.on == 'VERTEX'
  def builder = system.buildIndex(write.name, onVertices ? Vertex : Edge)
  if (write.label != null) builder.indexOnly(onVertices ? system.getVertexLabel(write.label) : system.getEdgeLabel(write.label))
  if (!write.mixed) {
    write.fields.each { builder.addKey(system.getPropertyKey(it.name)) }
    if (!write.unique) return builder.buildCompositeIndex()
    // Without the lock, two servers can each commit the same value.
    return system.setConsistency(builder.unique().buildCompositeIndex(), org.janusgraph.core.schema.ConsistencyModifier.LOCK)
  }
  def backings = opened.backend.indexInformation.keySet()
  def backing = 'search' in backings ? 'search' : backings.size() == 1 ? backings.first() : null
  if (backing == null) refuse 'the graph needs one index backend, or one named search: set index.search.backend and index.search.hostname'
  def stored = storedAs(opened, backing, write.name)
  def sharer = sharerOf(stored, graphName)
  if (sharer != null) refuse "its documents would go to ${stored}, as those of the graph ${sharer} do. Choose another name"
  write.fields.each { builder.addKey(system.getPropertyKey(it.name), mapped(it)) }
  builder.buildMixedIndex(backing)
}

def apply = { opened, system, String graphName, write ->
  if (write.kind == 'index') return writeIndex(opened, system, graphName, write)
  if (write.kind == 'property')
    return system.makePropertyKey(write.name).dataType(TYPES[write.type])
      .cardinality(org.janusgraph.core.Cardinality.valueOf(write.cardinality)).make()
  def type = write.kind == 'vertex' ? system.getVertexLabel(write.name) ?: system.makeVertexLabel(write.name).make() :
    system.getEdgeLabel(write.name) ?: system.makeEdgeLabel(write.name).make()
  if (write.members) system.addProperties(type, write.members.collect { system.getPropertyKey(it) } as org.janusgraph.core.PropertyKey[])
  if (write.connection) system.addConnection(type, system.getVertexLabel(write.connection[0]), system.getVertexLabel(write.connection[1]))
}

// Makes the writes in one transaction, and gives the schema as it then is. With none it only reads.
def answer = judged(announced { input ->
  def change = { opened ->
    if (input.writes) {
      managing(opened) { system ->
        input.writes.each { write ->
          try {
            apply(opened, system, input.name, write)
          } catch (RuntimeException failure) {
            throw new IllegalArgumentException(write.field, failure)
          }
        }
        system.commit()
      }
      if (input.tested) forgetSchema(opened)
    }
    managing(opened, schemaIn)
  }
  def record = recordOf(input.name)
  if (isUnpublished(record, input.uid)) return privately(record.settings, change)
  def opened = openGraph(input.name) ?: (configurationOf(input.name) == null ? null : ConfiguredGraphFactory.open(input.name))
  opened == null ? refuse("The server has no graph ${input.name}.") : change(opened)
})
