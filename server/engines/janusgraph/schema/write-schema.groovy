import org.janusgraph.core.PropertyKey
import org.janusgraph.core.schema.ConsistencyModifier
import org.janusgraph.core.schema.Mapping
import org.janusgraph.core.schema.Parameter

def TYPES = [String, Integer, Long, Float, Double, Boolean, Date, UUID, Byte, byte[], Object, Short, Character,
  java.time.Instant, org.janusgraph.core.attribute.Geoshape, boolean[], char[], short[], int[], long[], float[], double[]]
  .collectEntries { [(it.simpleName): it] }
def ELEMENTS = [vertices: Vertex, edges: Edge, properties: org.janusgraph.core.JanusGraphVertexProperty]

// A class that a user names is not initialised, and JanusGraph takes it only if it has a serializer for it.
def classOf = { opened, write ->
  String name = write.javaClass ?: write.type
  TYPES[name] ?: Class.forName(name.endsWith('[]') ? "[L${name[0..-3]};" : name, false, opened.class.classLoader)
}
def keysOf = { system, names -> names.collect { system.getPropertyKey(it) ?: refuse("there is no property ${it}") } as PropertyKey[] }

def builderOf = { system, write ->
  def builder = system.buildIndex(write.name, ELEMENTS.get(write.of))
  if (write.label == null) return builder
  builder.indexOnly(write.of == 'vertices' ? system.getVertexLabel(write.label) : system.getRelationType(write.label))
}

def writeIndex = { system, write ->
  def keys = keysOf(system, write['keys'])
  if (write.local != null) {
    def type = system.getRelationType(write.label)
    def order = org.apache.tinkerpop.gremlin.process.traversal.Order.valueOf(write.order)
    return type.isEdgeLabel() ? system.buildEdgeIndex(type, write.local, Direction.valueOf(write.direction), order, keys) :
      system.buildPropertyIndex(type, write.local, order, keys)
  }
  def existing = system.getGraphIndex(write.name)
  if (existing != null) return existing
  def builder = builderOf(system, write)
  keys.each { builder.addKey(it) }
  keysOf(system, write.inline ?: []).each { builder.addInlinePropertyKey(it) }
  (write.unique ? builder.unique() : builder).buildCompositeIndex()
}

def writeSearch = { opened, system, String graphName, write ->
  def parametersOf = { key ->
    key.parameters.collect { name, value ->
      Parameter.of(name, name == 'mapping' ? Mapping.valueOf(value) : value instanceof BigDecimal ? value as double : value)
    } as Parameter[]
  }
  def existing = system.getGraphIndex(write.name)
  if (existing != null) return write['keys'].each { system.addIndexKey(existing, system.getPropertyKey(it.name), parametersOf(it)) }
  def backings = opened.backend.indexInformation.keySet()
  def backing = write.backend ?: ('search' in backings ? 'search' : backings.size() == 1 ? backings.first() : null)
  if (!(backing in backings))
    refuse "the graph needs one index backend, or one named ${backing ?: 'search'}: set index.search.backend and index.search.hostname"
  def stored = storedAs(opened, backing, write.name)
  def sharer = sharerOf(stored, graphName)
  if (sharer != null) refuse "its documents would go to ${stored}, as those of the graph ${sharer} do. Choose another name"
  def builder = builderOf(system, write)
  write['keys'].each { builder.addKey(system.getPropertyKey(it.name), parametersOf(it)) }
  builder.buildMixedIndex(backing)
}

def writeLabel = { system, write ->
  def type = write.section == 'vertices' ? system.getVertexLabel(write.name) : system.getEdgeLabel(write.name)
  if (type == null) {
    def maker = write.section == 'vertices' ? system.makeVertexLabel(write.name) : system.makeEdgeLabel(write.name)
    if (write['static']) maker.setStatic()
    if (write.partitioned) maker.partition()
    if (write.unidirected) maker.unidirected()
    if (write.multiplicity) maker.multiplicity(org.janusgraph.core.Multiplicity.valueOf(write.multiplicity))
    if (write.signature) maker.signature(keysOf(system, write.signature))
    type = maker.make()
  }
  if (write.members) system.addProperties(type, keysOf(system, write.members))
  write.links.each { system.addConnection(type, system.getVertexLabel(it['from']), system.getVertexLabel(it['to'])) }
  type
}

def apply = { opened, system, String graphName, write ->
  if (write.section == 'search') return writeSearch(opened, system, graphName, write)
  def element = write.section == 'indexes' ? writeIndex(system, write) : write.section != 'properties' ? writeLabel(system, write) :
    system.getPropertyKey(write.name) ?: system.makePropertyKey(write.name).dataType(classOf(opened, write))
      .cardinality(org.janusgraph.core.Cardinality.valueOf(write.cardinality)).make()
  if (write.ttl != null) system.setTTL(element, java.time.Duration.ofSeconds(write.ttl))
  if (write.consistency != null) system.setConsistency(element, ConsistencyModifier.valueOf(write.consistency))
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
            throw new IllegalArgumentException("schema.${write.section}.${write.name}".toString(), failure)
          }
        }
        system.commit()
      }
    }
    if (input.tested) loadSchema(opened, input.writes as boolean)
    managing(opened, schemaIn)
  }
  def record = recordOf(input.name)
  if (isUnpublished(record, input.uid)) return privately(record.settings, change)
  def opened = openGraph(input.name) ?: (configurationOf(input.name) == null ? null : ConfiguredGraphFactory.open(input.name))
  opened == null ? refuse("The server has no graph ${input.name}.") : change(opened)
})
