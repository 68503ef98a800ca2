// A page of the ids that a mixed index may cover. A place is a row's key and, within a long row, a column.
import org.janusgraph.diskstorage.keycolumnvalue.SliceQuery
import org.janusgraph.graphdb.database.util.IndexRecordUtil
import org.janusgraph.graphdb.internal.ElementCategory
import org.janusgraph.graphdb.internal.RelationCategory
import org.janusgraph.graphdb.relations.RelationIdentifier

def answer = { input ->
  reading(input.graph) { graph, tx ->
    def index = mixedIndex(tx, input.store)
    def ids = graph.getIDManager()
    def vertexOf = { row ->
      def id = ids.getKeyID(row)
      !ids.isUserVertexId(id) ? null : ids.isPartitionedVertex(id) ? ids.getCanonicalVertexId(id) : id
    }
    def rows = input.column == null ? rowsAfter(graph, tx, input.row, input.limit) : [bufferOf(input.row)]
    def last = input.column == null && rows.size() < input.limit ? null : [row: hexOf(rows.last())]
    rows = rows.findAll { vertexOf(it) != null }
    if (index.element == ElementCategory.VERTEX) {
      def vertices = rows.findAll { ids.getKeyID(it) == vertexOf(it) }
      return [ids: vertices.collect { IndexRecordUtil.element2String(vertexOf(it)) }, next: last]
    }

    def all = graph.edgeSerializer.getQuery(index.element == ElementCategory.EDGE ? RelationCategory.EDGE : RelationCategory.PROPERTY, false)
    def slice = new SliceQuery(input.column == null ? all.sliceStart : bufferOf(input.column + '00'), all.sliceEnd)
    slice.setLimit(Math.min(input.limit, 1000))
    def only = index.schemaTypeConstraint?.longId()
    def found = []
    def seen = 0
    for (group in rows.collate(25)) {
      def entries = tx.txHandle.edgeStoreMultiQuery(group, slice)
      for (row in group) {
        for (entry in entries[row]) {
          def relation = graph.edgeSerializer.parseRelation(entry, true, tx)
          // An edge is in both its ends' rows, and again for each vertex-centric index.
          if (relation.direction != Direction.OUT || (only != null && relation.typeId != only)) continue
          if (tx.getExistingRelationType(relation.typeId).baseType != null) continue
          def other = index.element == ElementCategory.EDGE ? relation.otherVertexId : null
          found << new RelationIdentifier(vertexOf(row), relation.typeId, relation.relationId, other).toString()
        }
        def count = entries[row].size()
        if (count >= slice.limit) return [ids: found, next: [row: hexOf(row), column: hexOf(entries[row].get(count - 1).column)]]
        if ((seen += count) >= input.limit) return [ids: found, next: [row: hexOf(row)]]
      }
    }
    [ids: found, next: last]
  }
}
