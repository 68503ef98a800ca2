import { quoted, sampleVertex, shellQuoted } from '../snippets.ts';
import type { Snippets, SnippetTarget } from '../snippets.ts';

/** With TinkerPop's drivers. Each gives the vertex's values, as its id has a type that only JanusGraph's own can read. */
export function driverSnippets({ gateway, graph, schema }: SnippetTarget): Snippets | undefined {
  const first = sampleVertex(schema, 'curl');
  if (!first) return undefined;
  // The shipped start script binds `g` to `graph`.
  const source = /^graph\d*$/.test(graph.name)
    ? graph.name.replace('graph', 'g')
    : `${graph.name}_traversal`;
  const { protocol, hostname, port } = new URL(gateway);
  const [url, secure] = [
    quoted(`${gateway.replace(/^http/, 'ws')}/gremlin`),
    protocol === 'https:',
  ];
  const write = (client: keyof Snippets, addV = 'addV'): string =>
    Object.entries(sampleVertex(schema, client)?.properties ?? {}).reduce(
      (steps, [key, value]) => `${steps}.property(${quoted(key)}, ${quoted(value)})`,
      `g.${addV}(${quoted(first.label)})`,
    );
  const [key, value] = Object.entries(first.properties)[0] ?? [];
  const request = {
    gremlin: `made = g.addV(kind)${key ? '.property(name, text)' : ''}.id().next(); g.V(made).valueMap()`,
    bindings: { kind: first.label, name: key, text: value },
    aliases: { g: source },
  };
  return {
    curl: `# The servers must take HTTP: set their channelizer to WsAndHttpChannelizer.
curl -u "$GRAPH_USER:$GRAPH_PASSWORD" ${shellQuoted(`${gateway}/gremlin`)} \\
  -H 'Content-Type: application/json' -d ${shellQuoted(JSON.stringify(request))}`,
    Python: `# pip install 'gremlinpython==3.7.*'
import os
from gremlin_python.driver.driver_remote_connection import DriverRemoteConnection
from gremlin_python.process.anonymous_traversal import traversal

connection = DriverRemoteConnection(${url}, ${quoted(source)},
    username=os.getenv("GRAPH_USER", ""), password=os.getenv("GRAPH_PASSWORD", ""))
g = traversal().with_remote(connection)
vertex = ${write('Python', 'add_v')}.id_().next()
print(g.V(vertex).value_map().next())
connection.close()`,
    Java: `// Needs org.apache.tinkerpop:gremlin-driver:3.7.3
import org.apache.tinkerpop.gremlin.driver.Cluster;
import org.apache.tinkerpop.gremlin.driver.remote.DriverRemoteConnection;
import org.apache.tinkerpop.gremlin.process.traversal.AnonymousTraversalSource;

public class Example {
  public static void main(String[] args) throws Exception {
    var cluster = Cluster.build(${quoted(hostname)}).port(${port || (secure ? 443 : 80)})${secure ? '.enableSsl(true)' : ''}
        .credentials(System.getenv("GRAPH_USER"), System.getenv("GRAPH_PASSWORD")).create();
    var g = AnonymousTraversalSource.traversal().withRemote(DriverRemoteConnection.using(cluster, ${quoted(source)}));
    var vertex = ${write('Java')}.id().next();
    System.out.println(g.V(vertex).valueMap().next());
    cluster.close();
  }
}`,
    JavaScript: `// npm install gremlin@3.7
import gremlin from "gremlin";

const { GRAPH_USER, GRAPH_PASSWORD } = process.env;
const connection = new gremlin.driver.DriverRemoteConnection(${url}, {
  traversalSource: ${quoted(source)},
  authenticator: GRAPH_USER && new gremlin.driver.auth.PlainTextSaslAuthenticator(GRAPH_USER, GRAPH_PASSWORD),
});
const g = gremlin.process.AnonymousTraversalSource.traversal().withRemote(connection);
const { value: vertex } = await ${write('JavaScript')}.id().next();
console.log((await g.V(vertex).valueMap().next()).value);
await connection.close();`,
  };
}
