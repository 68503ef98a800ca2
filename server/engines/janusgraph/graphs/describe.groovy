def answer = judged { input ->
  if (graphManager == null) refuse 'The server does not use JanusGraphManager. Set graphManager in its YAML file.'
  def runtime = java.lang.management.ManagementFactory.runtimeMXBean
  [version: org.janusgraph.core.JanusGraph.version(), bootId: "${runtime.name} ${runtime.startTime}".toString()]
}
