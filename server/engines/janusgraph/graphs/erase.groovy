// Deletes what a record stands for: its indexes, its keyspace, and last the record.
import org.elasticsearch.client.Request

def eraseIndexes = { options, String backing, Map record, input ->
  def prefix = prefixOf(options, backing)
  def ownPrefix = prefix == input.indexName
  if (!ownPrefix && !record.indexes) return
  def client = org.janusgraph.diskstorage.es.ElasticSearchSetup.REST_CLIENT.connect(options.restrictTo(backing)).client
  def ask = { String method, String path ->
    def request = new Request(method, path)
    request.addParameter('ignore', '404')
    new groovy.json.JsonSlurperClassic().parseText(client.@delegate.performRequest(request).entity.content.getText('UTF-8'))
  }
  def escaped = { String part -> URLEncoder.encode(part, 'UTF-8') }
  try {
    ask('GET', '/' + escaped(prefix) + '_*/_alias').each { String index, about ->
      if (!ownPrefix && !(index in record.indexes)) return
      // Each graph that uses an index gives it its prefix as an alias, one on another cluster too.
      def aliased = about.aliases.keySet().any { it != prefix && index.startsWith(it + '_') }
      if (!aliased && sharerOf(index, input.name) == null) ask('DELETE', '/' + escaped(index))
    }
    // Under any other prefix, graphs can share these two scripts.
    if (ownPrefix) ['add', 'del'].each { ask('DELETE', '/_scripts/' + prefix + '-' + it) }
  } finally {
    client.close()
  }
}

def answer = judged(announced { input ->
  def record = recordOf(input.name)
  if (record?.uid != input.uid) return null
  if (keyspaceExists(record.settings)) {
    inKeyspace(record.settings) { stored, session ->
      // While a drop stalls, another graph can be configured on its keyspace, or make a new one of that name.
      def isOurs = { -> isOwnedBy(stored, record.uid) && keyspaceSharer(optionsOf(record.settings), input.name) == null }
      if (!isOurs()) return
      def options = new org.janusgraph.diskstorage.configuration.MixedConfiguration(Options.ROOT_NS, stored.asReadConfiguration(), commonsOf(record.settings))
      options.getContainedNamespaces(Options.INDEX_NS).findAll { options.get(Options.INDEX_BACKEND, it) in ['elasticsearch', 'es'] }.each {
        try {
          eraseIndexes(options, it, record, input)
        } catch (Exception failure) {
          // An open that failed has left at most two scripts there, and may have failed for want of that backend.
          if (record.stage != 'claimed') throw failure
        }
      }
      // The indexes may have taken long, and another attempt have finished meanwhile.
      if (recordOf(input.name)?.uid != input.uid || !isOurs()) return
      session.execute('DROP KEYSPACE IF EXISTS ' + CqlIdentifier.fromInternal(keyspaceOf(options)).asCql(false))
    }
  }
  onVertex(input.name) { vertex, transaction ->
    if (recordIn(vertex)?.uid != input.uid) return
    // A twin is a configuration, or the record of an attempt that overlapped another.
    def twins = transaction.traversal().V().has('Template_Configuration', false).toList().findAll { it.property('graph.graphname').orElse(null) == input.name }
    if (!managementGraph.configuration.hasForceIndexUsage())
      twins += transaction.traversal().V().has('graphwarden.record').toList().findAll { it != vertex && recordIn(it)?.uid == input.uid }
    twins*.remove()
    vertex.remove()
  }
  null
})
