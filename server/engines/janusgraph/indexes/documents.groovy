// The document that an element should have, made by JanusGraph's own code.
import org.janusgraph.core.Cardinality
import org.janusgraph.diskstorage.es.rest.RestElasticSearchClient
import org.janusgraph.diskstorage.keycolumnvalue.SliceQuery
import org.janusgraph.diskstorage.util.BufferUtil
import org.janusgraph.graphdb.database.util.IndexRecordUtil
import org.janusgraph.graphdb.internal.RelationCategory

// One slice of each row holds the vertex's existence, its label and its properties.
def headOfRow = { graph ->
  new SliceQuery(BufferUtil.zeroBuffer(1), graph.edgeSerializer.getQuery(RelationCategory.PROPERTY, false).sliceEnd)
}

def vertexExists = { graph, tx, vertex ->
  !vertex.loadRelations(graph.vertexExistenceQuery, { graph.edgeQuery(vertex.id(), it, tx.txHandle) }).isEmpty()
}

// Gives a function from an element and its id in the index to its document as JSON, or null if it wants none.
def documentMaker = { graph, tx, index ->
  def provider = providerOf(graph, index.backingIndexName)
  def keys = graph.indexSerializer.getIndexInfoRetriever(tx).get(index.backingIndexName).get(index.storeName)
  def (serializer, store) = [graph.indexSerializer, index.storeName]
  return { element, String id ->
    def stores = [:]
    if (element == null || !serializer.reindexElement(element, index, stores)) return null
    new String(RestElasticSearchClient.mapWriter.writeValueAsBytes(provider.getNewDocument(stores[store][id], keys)), 'UTF-8')
  }
}

def fieldsWithMany = { graph, index ->
  def provider = providerOf(graph, index.backingIndexName)
  def many = index.fieldKeys.findAll { it.fieldKey.cardinality() != Cardinality.SINGLE }.collect { IndexRecordUtil.key2Field(it) }
  many.collectMany { [it, provider.getDualMappingName(it)] }
}
