// Gives the ids that it closed. One that was opened again since it was judged is left.
def answer = judged { input ->
  def opened = openGraph(input.graph) ?: postpone("The server has not bound ${input.graph}.")
  managing(opened) { system ->
    def now = instancesOf(opened)
    def ids = input.instances.findAll { dead -> now.any { it.id == dead.id && it.openedAt == dead.openedAt } }*.id
    ids.each { system.forceCloseInstance(it) }
    system.commit()
    ids
  }
}
