import java.util.Map;
import org.apache.hugegraph.driver.HugeClient;
import org.apache.hugegraph.driver.SchemaManager;
import org.apache.hugegraph.structure.constant.T;
import org.apache.hugegraph.structure.graph.Vertex;

/** Uses a graph with the makers' client, and prints what it reads: People URL GRAPH USER PASSWORD */
public class People {
  public static void main(String[] args) {
    try (HugeClient client = HugeClient.builder(args[0], args[1]).configUser(args[2], args[3]).build()) {
      SchemaManager schema = client.schema();
      schema.propertyKey("name").asText().create();
      schema.propertyKey("city").asText().create();
      schema.vertexLabel("person").properties("name", "city").primaryKeys("name").create();
      schema.edgeLabel("knows").link("person", "person").create();
      schema.indexLabel("byCity").onV("person").by("city").secondary().create();

      Vertex ada = client.graph().addVertex(T.LABEL, "person", "name", "ada", "city", "London");
      Vertex bob = client.graph().addVertex(T.LABEL, "person", "name", "bob", "city", "Lima");
      ada.addEdge("knows", bob);

      Object friend = client.gremlin().gremlin("g.V().has('city', city).out().values('name')")
          .binding("city", "London").execute().get(0).getObject();
      int inLima = client.graph().listVertices("person", Map.of("city", "Lima")).size();
      System.out.println("read " + friend + " " + inLima);
    }
  }
}
