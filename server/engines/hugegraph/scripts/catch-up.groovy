import java.util.concurrent.Callable
import org.apache.hugegraph.backend.store.hstore.HstoreSessionsImpl
import org.apache.hugegraph.pd.common.PartitionUtils
import org.apache.hugegraph.store.HgOwnerKey

// Each of the graph's partitions is told to delete a key that no vertex can have.
if (graph.backend() != 'hstore') return true
def store = graph.storeProvider().loadGraphStore(graph.configuration())
def name = store.database() + '/' + store.store()
// On a script's own thread, the sandbox would break a connection that has to be opened for this.
graph.taskScheduler().call({
  // A key goes to the partition whose range has the hash of its owner.
  def owners = []
  for (long code = 0; code < PartitionUtils.MAX_VALUE; ) {
    def range = HstoreSessionsImpl.defaultPdClient.getPartitionByCode(name, code).key
    owners << (0..1_000_000).findResult { n ->
      def owner = n.toString().bytes
      def hash = PartitionUtils.calcHashcode(owner)
      hash >= range.startKey && hash < range.endKey ? owner : null
    }
    code = range.endKey
  }
  def session = HstoreSessionsImpl.hgStoreClient.openSession(name)
  // The first waits behind the log. The second makes the store list the partition again.
  2.times {
    session.beginTx()
    owners.each { session.delete('g+v', HgOwnerKey.of(it as byte[], 'graphwarden: no such key'.bytes)) }
    session.commit()
  }
  true
} as Callable)
