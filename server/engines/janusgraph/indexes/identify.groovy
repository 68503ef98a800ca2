// The uuid of the index that this server reaches under a mixed index's name, by its own client and address.
import org.elasticsearch.client.Request
import org.elasticsearch.client.ResponseException

def answer = { input ->
  reading(input.graph) { graph, tx ->
    def provider = providerOf(graph, input.backing)
    def name = URLEncoder.encode(provider.getIndexStoreName(input.store), 'UTF-8')
    try {
      def response = provider.@client.@delegate.performRequest(new Request('GET', '/' + name + '/_settings'))
      response.entity.content.withCloseable { body ->
        new groovy.json.JsonSlurperClassic().parseText(body.getText('UTF-8')).values().collect { it.settings.index.uuid }
      }
    } catch (ResponseException refused) {
      if (refused.response.statusLine.statusCode != 404) throw refused
      []
    }
  }
}
