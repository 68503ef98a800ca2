import java.lang.management.ManagementFactory
import org.apache.hugegraph.HugeGraph

// Only a graph that the server made, or loaded at its start, knows the server's role. After 1.7.0 there are no roles.
def graphs = context.scopes.collectMany { context.getBindings(it)?.values() ?: [] }.findAll { it instanceof HugeGraph }
def role = tested ? graphs.findResult { it.hugegraph().taskScheduler().serverManager().globalNodeRoleInfo()?.nodeRole()?.name() } : 'MASTER'
role == 'MASTER' ? ManagementFactory.runtimeMXBean.startTime : 0
