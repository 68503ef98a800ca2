import org.apache.hugegraph.type.HugeType
import org.apache.hugegraph.type.define.IndexType
import org.apache.hugegraph.type.define.SchemaStatus

// The route for indexes begins to fill one at once, while the other servers do not know it and write no entries.
// This only defines it. Writes keep it up from now on, and no query uses it.
if (graph.existsIndexLabel(index.name)) return true
def label = index.base_type == 'EDGE_LABEL' ? graph.edgeLabel(index.base_value) : graph.vertexLabel(index.base_value)
def made = graph.schema().indexLabel(index.name).on(HugeType.valueOf(index.base_type), index.base_value)
  .by(index.fields as String[]).indexType(IndexType.valueOf(index.index_type)).userdata(index.user_data ?: [:]).build()
made.status(SchemaStatus.CREATING)
graph.addIndexLabel(label, made)
true
