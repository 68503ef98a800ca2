import org.apache.hugegraph.meta.MetaManager

// Adds settings to a graph's own in PD, and keeps what they replace under one more. With none, it puts that back.
def pd = MetaManager.instance()
def marker = 'graphwarden.replaced'
// A graph from a local file has none.
def settings = pd.metaDriver().get(['HUGEGRAPH', pd.cluster(), 'GRAPHSPACE', space, 'GRAPH_CONF', name].join('/')) ? pd.getGraphConfig(space, name) : null
if (!settings || (added ? settings['alias.graph.id'] : !settings[marker])) return false

if (added) {
  settings[marker] = added.keySet().collect { it + '=' + (settings[it] == null ? '' : settings[it]) }.join(' ')
  settings.putAll(added)
} else {
  for (pair in settings.remove(marker).split(' ')) {
    def (key, value) = pair.tokenize('=')
    if (value == null) settings.remove(key) else settings[key] = value
  }
}
pd.updateGraphConfig(space, name, settings)
true
