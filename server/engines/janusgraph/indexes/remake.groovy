// Makes a deleted index again. A write would bring it back with guessed mappings at any moment, so JanusGraph's own
// are first worked out on a spare index, and a template gives them to whoever makes the real one.
import org.elasticsearch.client.Request
import org.janusgraph.graphdb.database.util.IndexRecordUtil

def answer = { input ->
  reading(input.graph) { graph, tx ->
    def index = mixedIndex(tx, input.store)
    def provider = providerOf(graph, input.backing)
    def call = { String method, String path, String ignored = '404', body = null ->
      def request = new Request(method, path)
      request.addParameter('ignore', ignored)
      if (body != null) request.setJsonEntity(groovy.json.JsonOutput.toJson(body))
      def response = provider.@client.@delegate.performRequest(request)
      def text = response.entity.content.getText('UTF-8')
      response.statusLine.statusCode == 200 ? new groovy.json.JsonSlurperClassic().parseText(text) : null
    }
    def name = provider.getIndexStoreName(input.store)
    def path = '/' + URLEncoder.encode(name, 'UTF-8')
    def uuid = { -> call('GET', path + '/_settings')?.values()?.first()?.settings?.index?.uuid }
    if (uuid() != input.broken) return null

    def suffix = '.spare-' + UUID.randomUUID()
    try {
      writtenFields(index).each {
        provider.register(input.store + suffix, IndexRecordUtil.key2Field(it), IndexRecordUtil.getKeyInformation(it), null)
      }
      def spare = call('GET', path + suffix).values().first()
      def settings = provider.@indexSetting + provider.MAX_RESULT_WINDOW
      def whole = [settings: settings, mappings: spare.mappings, aliases: [(provider.@indexName): [:]]]
      call('PUT', '/_template' + path + suffix, '403', whole + [index_patterns: [name]])
      if (uuid() != input.broken) return null
      if (input.broken) call('DELETE', path)
      call('PUT', path, '400', whole)
    } finally {
      call('DELETE', path + suffix)
      call('DELETE', '/_template' + path + suffix, '403,404')
    }
    null
  }
}
