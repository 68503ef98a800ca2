import org.apache.hugegraph.type.define.SchemaStatus

if (!graph.existsIndexLabel(name)) return false
def index = graph.indexLabel(name as String)
index.status(SchemaStatus.valueOf(status))
graph.updateIndexLabel(index)
true
