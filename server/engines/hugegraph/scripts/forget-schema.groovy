import org.apache.hugegraph.type.define.GraphMode
import org.apache.hugegraph.type.define.GraphReadMode

def (byId, byName) = ['id', 'name'].collect { cacheOf('schema-' + it) }
// The attachment says that the cache is complete, so it goes first, and again in case a reader has said so meanwhile.
[byId?.attachment(), byId, byName, byId?.attachment()].each { it?.clear() }

if (modes) {
  graph.mode(GraphMode.valueOf(modes[0]))
  if (graph.readMode().name() != modes[1]) graph.readMode(GraphReadMode.valueOf(modes[1]))
}
true
