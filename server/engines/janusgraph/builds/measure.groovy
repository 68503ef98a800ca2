// About how many vertices a graph has, from how far its first rows reach.
def answer = judged { input ->
  def opened = bound(input.graph)
  def tx = opened.buildTransaction().readOnly().start()
  try {
    def rows = rowsAfter(opened, tx, null, input.limit)
    def vertices = rows.count { opened.getIDManager().isUserVertexId(opened.getIDManager().getKeyID(it)) }
    def share = rows.size() < input.limit ? 1 : shareUpTo(opened, rows.last())
    share ? Math.round((vertices / share) as double) : null
  } finally {
    tx.rollback()
  }
}
