// What the scripts of an index operation share. A local index has its type's name and a slash before its own.
import org.janusgraph.core.schema.RelationTypeIndex
import org.janusgraph.core.schema.SchemaAction
import org.janusgraph.core.schema.SchemaStatus

def indexNamed = { system, String name ->
  system.getGraphIndex(name) ?: (0..<name.length()).findResult { int at ->
    def type = name[at] == '/' && at > 0 ? system.getRelationType(name.take(at)) : null
    type == null ? null : system.getRelationIndex(type, name.drop(at + 1))
  }
}
def statusesOf = { index ->
  index instanceof RelationTypeIndex ? [index.indexStatus] : index.fieldKeys.collect { index.getIndexStatus(it) }
}
def isMixed = { index -> !(index instanceof RelationTypeIndex) && index.isMixedIndex() }
def isOff = { status -> status in [SchemaStatus.DISABLED, SchemaStatus.DISCARDED] }
def bound = { String name -> openGraph(name) ?: postpone("The server has not bound ${name}.") }
// Gives `absent` where the graph has no such index.
def onIndex = { input, absent, work ->
  def opened = bound(input.graph)
  managing(opened) { system ->
    def index = indexNamed(system, input.index)
    index == null ? absent : work(opened, system, index)
  }
}
