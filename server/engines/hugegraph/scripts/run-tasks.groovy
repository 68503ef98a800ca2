import org.apache.hugegraph.HugeGraph
import org.apache.hugegraph.masterelection.GlobalMasterInfo

// A server tells a graph who it is only when it makes the graph, or loads it at its start. Any such graph knows.
def graphs = context.scopes.collectMany { context.getBindings(it)?.values() ?: [] }.findAll { it instanceof HugeGraph }
def self = graphs.findResult { it.hugegraph().taskScheduler().serverManager().globalNodeRoleInfo() }
graph.serverStarted(self ?: GlobalMasterInfo.master('graphwarden-master'))
true
