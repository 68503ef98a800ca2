import org.apache.hugegraph.backend.cache.AbstractCache
import org.apache.hugegraph.backend.id.SnowflakeIdGenerator
import org.apache.hugegraph.config.CoreOptions

// A server reads these settings once for each name, and has no call that changes them, so their fields are set.
// With worker 0 and caches kept, it is as its settings say.
def settings = graph.configuration()
def set = { Class owner, target, String name, long value ->
  def field = owner.getDeclaredField(name)
  field.accessible = true
  field.setLong(target, value)
}

[vertex: CoreOptions.VERTEX_CACHE_CAPACITY, edge: CoreOptions.EDGE_CACHE_CAPACITY].each { element, capacity ->
  def cache = cacheOf(element)
  if (cache == null) return
  cache.clear()
  set(AbstractCache, cache, 'capacity', keepsCaches ? settings.get(capacity) : 0)
}

def ids = SnowflakeIdGenerator.instance(graph).idWorker
synchronized (ids) {
  set(ids.class, ids, 'datacenterId', settings.get(CoreOptions.SNOWFLAKE_DATACENTER_ID) ^ (worker >> 5))
  set(ids.class, ids, 'workerId', settings.get(CoreOptions.SNOWFLAKE_WORKER_ID) ^ (worker & 31))
}
