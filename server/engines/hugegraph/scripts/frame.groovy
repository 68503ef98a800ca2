// Every script runs in this frame. It takes no alias, because an unknown one crosses the answers of REST /gremlin.
// An answer carries its nonce, so that another caller's is never taken for it.
def graph = graphKey ? context.getAttribute(graphKey) : null
if (graphKey && (graph == null || graph.closed())) return [[nonce: nonce, unbound: true]]
[[nonce: nonce, value: { graph = graph?.hugegraph(); BODY }()]]
