if (!binding.hasVariable('graphwardenBegun')) {
  // This stands before a caller's script. It does the work of the aliases, runs the script, and signs what comes of it.
  graphwardenBegun = true
  try {
    graphwardenAliases.each { alias, target ->
      def found = context.getAttribute(target - ~/^__g_/)
      if (found == null) throw new NoSuchElementException("Could not rebind [$alias] to [$target] as [$target] not in the Graph or TraversalSource global bindings $graphwardenNonce")
      binding.setVariable(alias, target.startsWith('__g_') ? found.traversal() : found)
    }
    return [graphwardenNonce] + org.apache.tinkerpop.gremlin.util.iterator.IteratorUtils.asList(run())
  } catch (Throwable error) {
    error.addSuppressed(new Throwable(graphwardenNonce))
    throw error
  }
}
