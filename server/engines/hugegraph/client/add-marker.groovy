import org.apache.hugegraph.backend.id.IdGenerator
import org.apache.hugegraph.schema.PropertyKey

graph.addPropertyKey(new PropertyKey(graph, IdGenerator.of(Long.parseLong(markerId)), markerName))
markerName
