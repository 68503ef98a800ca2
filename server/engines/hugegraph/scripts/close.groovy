import org.apache.hugegraph.meta.MetaManager

// Each server whose watch works closes the graph, and deletes nothing.
MetaManager.instance().notifyGraphRemove(space, name)
true
