def answer = judged { input ->
  if (graphManager == null) refuse 'The server does not use JanusGraphManager. Set graphManager in its YAML file.'
  [version: org.janusgraph.core.JanusGraph.version(), bootId: instancePrefix() + ' ' + runtime.startTime]
}
