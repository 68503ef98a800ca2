def answer = judged { input ->
  // First, as a registration that ends meanwhile must not be taken for one that nobody waits for.
  def waiting = registrationsOn(bound(input.graph))
  onIndex(input, null) { opened, system, index ->
    def vertexId = system.getSchemaVertex(index).longId()
    def ours = waiting.find { vertexId in it.indexes }
    [statuses: statusesOf(index)*.name(), instances: instancesOf(opened).size(), unheard: ours?.unheard,
     filling: system.getIndexJobStatus(index)?.isDone() == false]
  }
}
