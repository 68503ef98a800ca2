import org.apache.hugegraph.backend.tx.IdCounter
import org.apache.hugegraph.type.HugeType

// A server takes schema ids from PD in blocks of 10,000, and a clear makes PD hand them out again. An element that
// gets another's id replaces it. So ids are drawn until the next is above all in use, with room left in its block.
[
  (HugeType.PROPERTY_KEY): graph.propertyKeys(),
  (HugeType.VERTEX_LABEL): graph.vertexLabels(),
  (HugeType.EDGE_LABEL): graph.edgeLabels(),
  (HugeType.INDEX_LABEL): graph.indexLabels(),
].each { type, elements ->
  long highest = elements.findAll { !it.name().startsWith('graphwarden_marker_') }.collect { it.id().asLong() }.max() ?: 0
  if (highest <= 0) return
  long id = 0
  while (id <= highest || (id - 1) % 10000 >= 8000) id = graph.getNextId(type).asLong()
  // The last is put back, as clients count on a label's id being the next number.
  if (tested) IdCounter.ids[[graph.graphSpace(), graph.name(), 'm', type.code()].join('/')]?.key?.compareAndSet(id, id - 1)
}
true
