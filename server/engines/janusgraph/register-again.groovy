// The server that was waiting to mark these indexes REGISTERED may be the one that died.
def answer = judged { input ->
  managing(openGraph(input.graph) ?: postpone("The server has not bound ${input.graph}.")) { system ->
    installedIn(system).each { system.updateIndex(it, org.janusgraph.core.schema.SchemaAction.REGISTER_INDEX) }
    system.commit()
  }
  null
}
