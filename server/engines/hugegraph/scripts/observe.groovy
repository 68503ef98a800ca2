import org.apache.hugegraph.backend.id.SnowflakeIdGenerator
import org.apache.hugegraph.config.CoreOptions

// It reads no storage. A script that has to connect to PD again is stopped by the sandbox, and can break the server.

// Caches go by name, and outlive a graph that is closed. What they hold of that one fails whoever uses it.
def outlived = false
if (tested) cacheOf('schema-id')?.traverse { outlived = outlived || it.graph().closed() }

def settings = graph.configuration()
// An id ends in 10 bits for its worker, and 12 for a sequence.
long id = SnowflakeIdGenerator.instance(graph).generate().asString() as long
[
  outlived: outlived,
  cutOff: tested && hasBrokenChannel(),
  caches: !tested || ['vertex', 'edge'].any { cacheOf(it)?.capacity() > 0 },
  worker: (id >> 12 & 1023) ^ (settings.get(CoreOptions.SNOWFLAKE_DATACENTER_ID) << 5 | settings.get(CoreOptions.SNOWFLAKE_WORKER_ID)),
  // After 1.7.0 any server runs tasks.
  runsTasks: !tested || graph.taskScheduler().serverManager().globalNodeRoleInfo() != null,
  loadsAtStart: settings.file() == null && !settings.get(CoreOptions.ALIAS_NAME),
  modes: [graph.mode().name(), graph.readMode().name()],
]
