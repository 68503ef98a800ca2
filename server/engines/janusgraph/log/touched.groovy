import org.janusgraph.graphdb.database.util.IndexRecordUtil
import org.janusgraph.graphdb.idmanagement.IDManager
import org.janusgraph.graphdb.internal.ElementCategory
import org.janusgraph.graphdb.relations.RelationIdentifier
import org.janusgraph.graphdb.types.system.BaseKey
import org.janusgraph.graphdb.types.system.BaseLabel

// The ids of the documents that the transactions at `start` plus each of `offsets` may have changed, for each index.
def answer = { input ->
  final int MOST_CHANGES = 20000, MOST_IDS = 5000
  long start = input.start
  Set times = input.offsets.collect { start + it }
  reading(input.graph) { graph, tx ->
    def page = logPage(graph, start, times.max() + 1L)
    def byTime = new TreeMap(page.entries.findAll { it.entry.status == LogTxStatus.PRECOMMIT && it.at in times }.groupBy { it.at })
    def edges = graph.edgeSerializer
    def ids = graph.getIDManager()
    def indexes = input.stores.collect { store ->
      def index = ManagementSystem.getGraphIndexDirect(store, tx)
      if (index == null) return [found: []]
      [on: index.element, keys: index.fieldKeys.collect { it.fieldKey.longId() } as Set, found: new LinkedHashSet(),
       only: index.hasSchemaTypeConstraint() ? index.schemaTypeConstraint.longId() : null]
    }
    def ofVertices = indexes.findAll { it.on == ElementCategory.VERTEX }
    def ofEdges = indexes.findAll { it.on == ElementCategory.EDGE }
    def ofProperties = indexes.findAll { it.on == ElementCategory.PROPERTY }

    // A transaction is logged before the types that it makes are stored, and it may fail. It stores no data without them.
    def relationOf = { entry, long type ->
      try {
        def relation = edges.parseRelation(entry, false, tx)
        return [relation, relation.hasProperties() ? relation.collect { it.key } : []]
      } catch (RuntimeException unreadable) {
        return tx.getVertex(type) == null ? null : [edges.parseRelation(entry, true, tx), null]
      }
    }
    // The log shows a vertex's label only when the vertex is added or removed.
    def labelsIn = { changes ->
      def labels = [:]
      for (change in ofVertices.any { it.only != null } ? changes : []) {
        long type = edges.parseTypeId(change.relationEntry)
        if (type == BaseKey.VertexExists.longId()) labels.get(change.outVertexId, [])
        if (type == BaseLabel.VertexLabelEdge.longId())
          labels.get(change.outVertexId, []) << edges.parseRelation(change.relationEntry, true, tx).otherVertexId
      }
      labels
    }
    int seen = 0, found = 0
    def note = { change, labels ->
      long type = edges.parseTypeId(change.relationEntry)
      if (IDManager.isSystemRelationTypeId(type)) return
      def vertex = change.outVertexId
      boolean isEdge = ids.isEdgeLabelId(type)
      for (index in isEdge ? [] : ofVertices) {
        if (!index.keys.contains(type)) continue
        def id = ids.isPartitionedVertex(vertex) ? ids.getCanonicalVertexId(vertex as long) : vertex
        if (index.only != null && labels[id]?.contains(index.only) == false) continue
        if (index.found.add(IndexRecordUtil.element2String((Object) id))) found++
      }
      def covering = (isEdge ? ofEdges : ofProperties).findAll { it.only == null || it.only == type }
      def parsed = covering ? relationOf(change.relationEntry, type) : null
      if (parsed == null) return
      def (relation, keys) = parsed
      def id = new RelationIdentifier(vertex, type, relation.relationId, isEdge ? relation.otherVertexId : null).toString()
      for (index in covering) if ((keys == null || !index.keys.disjoint(keys)) && index.found.add(id)) found++
    }

    def unread = times.findAll { it >= page.until }.min()
    def next = unread == null ? null : [at: unread, skip: 0]
    groups: for (group in byTime) {
      // One that appears late can only move the others on, so a place never passes over a change.
      def changes = group.value.sort { a, b -> a.sender <=> b.sender ?: a.entry.header.id <=> b.entry.header.id }
        .collectMany { it.entry.getContentAsModifications(graph.dataSerializer) }
      def labels = labelsIn(changes)
      for (int place = group.key == start ? input.skip : 0; place < changes.size(); place++) {
        if (seen++ >= MOST_CHANGES || found >= MOST_IDS) {
          next = [at: group.key, skip: place]
          break groups
        }
        note(changes[place], labels)
      }
    }
    [elements: indexes*.found, next: next]
  }
}
