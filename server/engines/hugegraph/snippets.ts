import { quoted, sampleVertex, shellQuoted } from '../snippets.ts';
import type { Snippets, SnippetTarget } from '../snippets.ts';

const LOGINS = {
  password: {
    curl: '-u "$GRAPH_USER:$GRAPH_PASSWORD"',
    Python: `"Basic " + base64.b64encode(f"{os.environ['GRAPH_USER']}:{os.environ['GRAPH_PASSWORD']}".encode()).decode()`,
    Java: `"Basic " + java.util.Base64.getEncoder().encodeToString((System.getenv("GRAPH_USER") + ":" + System.getenv("GRAPH_PASSWORD")).getBytes())`,
    JavaScript:
      '"Basic " + Buffer.from(`${process.env.GRAPH_USER}:${process.env.GRAPH_PASSWORD}`).toString("base64")',
  },
  token: {
    curl: '-H "Authorization: Bearer $GRAPHWARDEN_TOKEN"',
    Python: '"Bearer " + os.environ["GRAPHWARDEN_TOKEN"]',
    Java: '"Bearer " + System.getenv("GRAPHWARDEN_TOKEN")',
    JavaScript: '"Bearer " + process.env.GRAPHWARDEN_TOKEN',
  },
};

/** By REST, with nothing but each language's own library. */
export function restSnippets(
  { gateway, graph, schema }: SnippetTarget,
  login?: keyof typeof LOGINS,
): Snippets | undefined {
  const label = sampleVertex(schema, 'curl')?.label;
  if (label === undefined) return undefined;
  const url = `${gateway}/graphspaces/${graph.space}/graphs/${graph.name}/graph/vertices`;
  const query = `?label=${encodeURIComponent(label)}&limit=10`;
  const body = (client: keyof Snippets): string => JSON.stringify(sampleVertex(schema, client));
  const as = (client: keyof Snippets, before: string): string =>
    login ? before + LOGINS[login][client] : '';
  return {
    curl: `curl${as('curl', ' ')} ${shellQuoted(url)} \\
  -H 'Content-Type: application/json' -d ${shellQuoted(body('curl'))}
curl${as('curl', ' ')} --compressed ${shellQuoted(url + query)}`,
    Python: `import ${login === 'password' ? 'base64, ' : ''}gzip${login ? ', os' : ''}
from urllib.request import Request, urlopen

url = ${quoted(url)}
headers = {"Content-Type": "application/json"${as('Python', ', "Authorization": ')}}
urlopen(Request(url, ${quoted(body('Python'))}.encode(), headers))
with urlopen(Request(url + ${quoted(query)}, headers=headers)) as answer:
    zipped = answer.headers["Content-Encoding"] == "gzip"
    print((gzip.open(answer) if zipped else answer).read().decode())`,
    Java: `import java.net.URI;
import java.net.http.*;

public class Example {
  public static void main(String[] args) throws Exception {
    var url = ${quoted(url)};
    var client = HttpClient.newHttpClient();
    var request = HttpRequest.newBuilder(URI.create(url)).headers("Content-Type", "application/json"${as('Java', ', "Authorization", ')});
    var vertex = HttpRequest.BodyPublishers.ofString(${quoted(body('Java'))});
    System.out.println(client.send(request.POST(vertex).build(), HttpResponse.BodyHandlers.ofString()).body());
    var answer = client.send(request.uri(URI.create(url + ${quoted(query)})).GET().build(), HttpResponse.BodyHandlers.ofInputStream());
    var zipped = answer.headers().allValues("Content-Encoding").contains("gzip");
    (zipped ? new java.util.zip.GZIPInputStream(answer.body()) : answer.body()).transferTo(System.out);
  }
}`,
    JavaScript: `const url = ${quoted(url)};
const headers = { "Content-Type": "application/json"${as('JavaScript', ', Authorization: ')} };
const written = await fetch(url, { method: "POST", headers, body: JSON.stringify(${body('JavaScript')}) });
if (!written.ok) throw new Error(await written.text());
console.log(await (await fetch(url + ${quoted(query)}, { headers })).text());`,
  };
}
