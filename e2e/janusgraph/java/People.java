import org.apache.tinkerpop.gremlin.driver.Cluster;
import org.apache.tinkerpop.gremlin.driver.remote.DriverRemoteConnection;
import org.apache.tinkerpop.gremlin.process.traversal.AnonymousTraversalSource;
import org.apache.tinkerpop.gremlin.process.traversal.dsl.graph.GraphTraversalSource;

/** Arguments: the port, the graph, the user and the password. */
public class People {
  public static void main(String[] args) throws Exception {
    var cluster = Cluster.build("127.0.0.1").port(Integer.parseInt(args[0])).credentials(args[2], args[3]).create();
    var source = args[1] + "_traversal";
    var g = AnonymousTraversalSource.traversal().withRemote(DriverRemoteConnection.using(cluster, source));
    g.addV().property("via", "bytecode").iterate();
    for (var via : new String[] {"committed", "undone"}) {
      var transaction = g.tx();
      GraphTraversalSource within = transaction.begin();
      within.addV().property("via", via).iterate();
      if (via.equals("committed")) transaction.commit();
      else transaction.rollback();
    }
    System.out.println(cluster.connect().alias(source).submit("g.V().values('via').order().fold()").one().getObject());
    System.exit(0);
  }
}
