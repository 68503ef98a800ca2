// The documents that elements should have. It may answer for only the first of them.
import org.apache.commons.lang3.exception.ExceptionUtils
import org.janusgraph.diskstorage.BackendException
import org.janusgraph.graphdb.database.util.IndexRecordUtil
import org.janusgraph.graphdb.internal.ElementCategory
import org.janusgraph.graphdb.query.profile.QueryProfiler
import org.janusgraph.graphdb.relations.RelationIdentifier
import org.janusgraph.graphdb.relations.RelationIdentifierUtils

// Anyone can put a document in the index, so an id may be anything. Null when no element can have it.
def elementId = { graph, tx, index, String text ->
  def isVertex = { id -> graph.getIDManager().isUserVertexId(id) && (id instanceof Long || graph.configuration.allowCustomVertexIdType()) }
  def id
  try {
    id = index.element == ElementCategory.VERTEX ? IndexRecordUtil.name2Id(text) : RelationIdentifier.parse(text)
    if (IndexRecordUtil.element2String(id) != text) return null
    def ends = id instanceof RelationIdentifier ? [id.outVertexId, id.inVertexId] - [null] : [id]
    if (!ends.every(isVertex)) return null
    ends.each { graph.getIDManager().getKey(it) }
  } catch (IllegalArgumentException | IndexOutOfBoundsException | AssertionError malformed) {
    return null
  }
  if (!(id instanceof RelationIdentifier)) return id
  def edge = index.element == ElementCategory.EDGE
  def ids = graph.getIDManager()
  def typed = edge ? ids.isEdgeLabelId(id.typeId) : ids.isPropertyKeyId(id.typeId)
  typed && edge == (id.inVertexId != null) && tx.getVertex(id.typeId) != null ? id : null
}

def findVertices = { graph, tx, ids ->
  def vertices = ids.collect { tx.getInternalVertex(it) }
  tx.executeMultiQuery(vertices, headOfRow(graph), QueryProfiler.NO_OP)
  vertices.findAll { vertexExists(graph, tx, it) }
}

def findProperties = { graph, tx, ids ->
  ids.groupBy { it.typeId }.collectMany { type, group ->
    def vertices = group.collect { tx.getInternalVertex(it.outVertexId) }.toSet()
    tx.multiQuery(vertices).types(tx.getVertex(type)).properties().values().collectMany { it.toList() }
  }
}

// A vertex with few edges of the label gives them all in one shared query. An edge between two with many is read alone.
def findEdges = { graph, tx, ids ->
  def few = 32
  def found = []
  ids.groupBy { it.typeId }.each { type, group ->
    def label = tx.getVertex(type)
    def left = group.toSet()
    for (direction in label.isUnidirected() ? [Direction.OUT] : [Direction.OUT, Direction.IN]) {
      if (!left) break
      def byEnd = left.groupBy { tx.getInternalVertex(direction == Direction.OUT ? it.outVertexId : it.inVertexId) }
      tx.multiQuery(byEnd.keySet()).types(label).direction(direction).limit(few).edges().each { vertex, some ->
        def edges = some.toList()
        found.addAll(edges.findAll { left.remove(it.id()) })
        if (direction == Direction.OUT && edges.size() < few) byEnd[vertex].each { left.remove(it) }
      }
    }
    found.addAll(left.findResults { RelationIdentifierUtils.findEdge(it, tx) })
  }
  found
}

def ofStorage = { Throwable error ->
  ExceptionUtils.getThrowableList(error).any {
    it instanceof BackendException || it instanceof InterruptedException
  }
}

def answer = { input ->
  reading(input.graph) { graph, tx ->
    def index = mixedIndex(tx, input.store)
    def documentOf = documentMaker(graph, tx, index)
    def finder = [VERTEX: findVertices, EDGE: findEdges, PROPERTY: findProperties][index.element.name()]
    def find = { ids -> ids ? finder(graph, tx, ids).collectEntries { [IndexRecordUtil.element2String(it.id()), it] } : [:] }

    def documents = []
    def room = input.characters
    def until = System.nanoTime() + input.ms * 1000000L
    parts:
    for (part in input.ids.collate(250)) {
      def ids = part.collect { elementId(graph, tx, index, it) }
      def together
      try {
        together = find(ids.findAll { it != null })
      } catch (Exception someElement) {
        // Reading each alone shows which it was.
        together = null
      }
      for (int place = 0; place < ids.size(); place++) {
        try {
          def element = ids[place] == null ? null : (together == null ? find([ids[place]]) : together)[part[place]]
          def text = documentOf(element, part[place])
          room -= text?.length() ?: 0
          documents << text
        } catch (Exception error) {
          documents << [reason: ExceptionUtils.getRootCauseMessage(error), passing: ofStorage(error)]
          if (ofStorage(error)) break parts
        }
        if (room <= 0) break parts
      }
      if (System.nanoTime() > until) break
    }
    [documents: documents, many: fieldsWithMany(graph, index)]
  }
}
