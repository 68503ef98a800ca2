// An instance's id is the host's address, the process and a count, unless a setting gives another.
def answer = judged { input ->
  def runtime = java.lang.management.ManagementFactory.runtimeMXBean
  def process = InetAddress.localHost.address.encodeHex().toString() + runtime.name
  [
    prefix: org.janusgraph.diskstorage.configuration.ConfigElement.replaceIllegalChars(process),
    startedAt: runtime.startTime,
    now: System.currentTimeMillis(),
    bound: openGraphs().collect { [graph: it.key, id: it.value.configuration.uniqueGraphId] }
  ]
}
