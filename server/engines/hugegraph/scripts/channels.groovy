import org.apache.hugegraph.pd.client.PDClient
import org.apache.hugegraph.store.client.grpc.AbstractGrpcClient

// If a script is the first to need PD or a store after a loss, the sandbox refuses the new socket, and gRPC gives the
// channel up for good. Calls on it then look like those to a PD or a store that is down.
def hasBrokenChannel = {
  def inner = io.grpc.internal.ForwardingManagedChannel.getDeclaredField('delegate')
  inner.accessible = true
  [PDClient.channels, AbstractGrpcClient.channels]*.values().flatten().any { inner.get(it).@panicMode }
}
