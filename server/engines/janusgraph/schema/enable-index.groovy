// Takes an index one step towards ENABLED, and says where it is. A job that fills it goes on after the script.
import org.janusgraph.core.schema.SchemaAction

def answer = judged { input ->
  def opened = openGraph(input.name) ?: refuse("The server has not bound ${input.name}.")
  managing(opened) { system ->
    def index = system.getGraphIndex(input.index) ?: refuse("${input.name} has no index ${input.index}.")
    def job = system.getIndexJobStatus(index)
    if (job != null && !job.isDone()) return 'filling'
    def statuses = index.fieldKeys.collect { index.getIndexStatus(it).name() }
    if (statuses.every { it == 'ENABLED' }) return 'enabled'
    if ('INSTALLED' in statuses) {
      if (input.register) {
        registerAgain(opened, system, index)
        system.commit()
      }
      return 'registering'
    }
    if (!input.fill) return 'unfilled'
    // The job enables the index when it has filled it, so that no query is answered from a part of it.
    system.updateIndex(index, SchemaAction.REINDEX)
    'filling'
  }
}
