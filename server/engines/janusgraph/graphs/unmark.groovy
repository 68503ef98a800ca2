// Gives the graph its cache back, and removes the aliases that the indexer writes through.
// Only this server knows which search engine holds them.
import org.elasticsearch.client.Request

def answer = judged { input ->
  def opened = openGraph(input.name)
  if (opened == null) return null
  resumeCaching(opened)
  def indexes = managing(opened) { system ->
    [Vertex, Edge, JanusGraphVertexProperty].collectMany { system.getGraphIndexes(it).toList() }
      .findAll { it.isMixedIndex() }.collect { [store: it.name(), backing: it.backingIndex] }
  }
  indexes.each { index ->
    def provider = providerOf(opened, index.backing)
    if (provider?.class?.simpleName != 'ElasticSearchIndex') return
    def name = URLEncoder.encode(provider.getIndexStoreName(index.store), 'UTF-8')
    def request = new Request('DELETE', '/' + name + '/_alias/' + input.aliases)
    request.addParameter('ignore', '404')
    provider.@client.@delegate.performRequest(request)
  }
  null
}
