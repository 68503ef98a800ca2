// The server that was waiting to mark these indexes REGISTERED may be the one that died.
def answer = judged { input ->
  def opened = openGraph(input.graph) ?: postpone("The server has not bound ${input.graph}.")
  managing(opened) { system ->
    installedIn(system).each { registerAgain(opened, system, it) }
    system.commit()
  }
  null
}
