// Calls each index address with the server's own client, so that the answer is about the path its writes take.
import java.util.concurrent.TimeUnit
import org.apache.http.client.methods.HttpGet

def answer = { input ->
  def calls = [:]
  def graphs = openGraphs().collect { name, opened ->
    def addresses = opened.backend.indexInformation.keySet().collectMany { backing ->
      def provider = providerOf(opened, backing)
      if (provider.class.simpleName != 'ElasticSearchIndex') return []
      def rest = provider.@client.@delegate
      rest.nodes.collect { node ->
        String address = node.host.toHostString()
        if (!calls.containsKey(address)) calls[address] = rest.@client.execute(node.host, new HttpGet(input.path), null)
        [backing: backing, address: address]
      }
    }
    [name: name, logged: opened.configuration.hasLogTransactions(), batchLoading: opened.configuration.isBatchLoading(), addresses: addresses]
  }
  long deadline = System.nanoTime() + input.patienceMs * 1000000L
  def answers = calls.collect { address, call ->
    try {
      [address: address, shield: call.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS).getFirstHeader(input.header)?.value]
    } catch (java.util.concurrent.ExecutionException | java.util.concurrent.TimeoutException ignored) {
      call.cancel(true)
      null
    }
  }
  [graphs: graphs, answers: answers.findAll()]
}
