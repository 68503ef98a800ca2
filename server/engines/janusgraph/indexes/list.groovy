// A graph's mixed indexes in Elasticsearch or OpenSearch. It calls neither.
import org.janusgraph.diskstorage.es.ElasticSearchIndex
import org.janusgraph.graphdb.database.util.IndexRecordUtil
import org.janusgraph.graphdb.internal.JanusGraphSchemaCategory
import org.janusgraph.graphdb.query.QueryUtil
import org.janusgraph.graphdb.types.system.BaseKey

def answer = { input ->
  reading(input.graph) { graph, tx ->
    QueryUtil.getVertices(tx, BaseKey.SchemaCategory, JanusGraphSchemaCategory.GRAPHINDEX).findResults { vertex ->
      def index = vertex.asIndexType()
      def provider = index.isMixedIndex() ? providerOf(graph, index.backingIndexName) : null
      if (!(provider instanceof ElasticSearchIndex)) return null
      // Until a key is registered, some servers do not know it.
      def fields = writtenFields(index).findAll { it.status != SchemaStatus.INSTALLED }
      if (!fields) return null
      [
        store: index.storeName,
        backing: index.backingIndexName,
        index: provider.getIndexStoreName(index.storeName),
        element: index.element.name(),
        label: index.schemaTypeConstraint?.name(),
        keys: fields.collect { it.fieldKey.name() },
        fields: fields.collect { IndexRecordUtil.key2Field(it) },
        alias: provider.@useExternalMappings ? null : provider.@indexName,
        pipeline: provider.@ingestPipelines[index.storeName]?.toString(),
      ]
    }
  }
}
