import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import gremlin from 'gremlin';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Cluster } from './cluster.ts';
import { socketUrl } from './gremlin-socket.ts';
import { scrape } from './metrics.ts';
import type { Proxy } from './proxy.ts';
import { python3, pythonWith } from './python.ts';
import { root } from './scratch.ts';
import { until } from './until.ts';

const { Client, DriverRemoteConnection, auth } = gremlin.driver as any;
const GRAPHSON = 'application/vnd.gremlin-v3.0+json';
export const GRAPHBINARY = 'application/vnd.graphbinary-v1.0';
const SCHEMA = {
  properties: { text: 'text' },
  vertices: { note: { properties: ['text'] } },
} as const;

/** A stock cluster with a gateway. The first case creates the graph. */
export interface DriverRig {
  cluster: Cluster;
  graph: string;
  credentials: { username: string; password: string };
  /** By replica: the proxy through which its Gremlin port is reached. */
  proxies: Record<string, Proxy>;
  /** A graph's traversal source. */
  sourceOf(graph: string): string;
  /** A script that adds a property key to the graph whose traversal source is `g`. */
  addKey(name: string): string;
}

/** The makers' JavaScript driver, closed when the test ends. */
export function driversOf(rig: () => DriverRig) {
  function open(Kind: any, { password, graph, url, ...more }: Record<string, string | undefined>) {
    const { cluster, credentials, sourceOf } = rig();
    const { username } = credentials;
    const driver = new Kind(socketUrl(url ?? cluster.gateways[0].url), {
      traversalSource: sourceOf(graph ?? rig().graph),
      authenticator: new auth.PlainTextSaslAuthenticator(
        username,
        password ?? credentials.password,
      ),
      // With any option of the `ws` package the driver uses that, on every version of Node.
      headers: { 'x-caller': 'driver' },
      ...more,
    });
    onTestFinished(() => driver.close().catch(() => {}));
    return driver;
  }
  return {
    client: (options = {}) => open(Client, options),
    traversal: (options = {}): any =>
      gremlin.process.AnonymousTraversalSource.traversal().withRemote(
        open(DriverRemoteConnection, options),
      ),
  };
}

const first = async (results: Promise<any>) => (await results).first();
const refusal = (results: Promise<unknown>) =>
  results.then(
    () => expect.unreachable('The request was not refused.'),
    (error) => [error.statusCode, error.statusMessage ?? error.message],
  );
const count = async (g: any, text: string) =>
  (await g.V().hasLabel('note').values('text').is(text).count().next()).value;

/** What the makers' drivers must be able to do through the gateway, on any engine. */
export function driverCases(rig: () => DriverRig) {
  const { client, traversal } = driversOf(rig);
  const samples = () => scrape(rig().cluster.gateways[0]);

  test('a request for a graph that is being created is held until it is ready', async () => {
    const { cluster, graph } = rig();
    const params = cluster.graph(graph);
    // The create must not end before the hold has been seen.
    for (const agent of cluster.agents) agent.freeze();
    await cluster.api.createGraph({
      params,
      query: { wait: 'none' },
      body: { schema: SCHEMA as any },
    });
    const counts = Promise.all(
      [GRAPHSON, GRAPHBINARY].map((mimeType) => count(traversal({ mimeType }), '')),
    );
    await until(
      'both are held',
      async () => (await samples()).graphwarden_gateway_held_requests === 2,
    );
    for (const agent of cluster.agents) agent.thaw();
    expect(await counts).toEqual([0, 0]);
    await cluster.untilGraph(graph, 'READY');
  });

  describe.each([GRAPHSON, GRAPHBINARY])('the JavaScript driver, in %s', (mimeType) => {
    test('scripts sent at once each get their own answer, from several replicas after one challenge', async () => {
      const scripts = client({ mimeType });
      const { _authenticator: authenticator } = scripts._connection;
      const answer = authenticator.evaluateChallenge.bind(authenticator);
      let challenges = 0;
      authenticator.evaluateChallenge = (challenge: unknown) => (challenges++, answer(challenge));
      // The server names the connection that each answer went to.
      const links = new Set();
      await until('two links have been used', async () => {
        const numbers = Array.from({ length: 30 }, (_, n) => n);
        const results = await Promise.all(numbers.map((n) => scripts.submit('n + 1', { n })));
        expect(results.map((result) => result.first() - 1)).toEqual(numbers);
        for (const { attributes } of results) links.add(attributes.get('host'));
        return links.size > 1;
      });
      expect(challenges).toBe(1);
    });

    test('results arrive in parts, in order', async () => {
      const parts: number[][] = [];
      const stream = client({ mimeType }).stream('(0..<500).toList()', {}, { batchSize: 10 });
      for await (const part of stream) parts.push(part.toArray());
      expect([parts.length, parts.flat()]).toEqual([50, [...Array(500).keys()]]);
    });

    test('a transaction is unseen until its commit, and a rollback leaves nothing', async () => {
      const [g, text] = [traversal({ mimeType }), randomUUID()];
      for (const [end, left] of [
        ['rollback', 0],
        ['commit', 8],
      ] as const) {
        const tx = g.tx();
        const within = tx.begin();
        const add = () => within.addV('note').property('text', text).iterate();
        await Promise.all(Array.from({ length: 8 }, add));
        expect(await count(g, text)).toBe(0);
        await tx[end]();
        expect(await count(g, text)).toBe(left);
      }
    });

    test('a session keeps its variables and its order', async () => {
      const session = client({ mimeType, session: randomUUID() });
      // While it connects, the driver itself sends its first request last.
      await session.open();
      const steps = [session.submit('kept = []; 0')];
      for (let n = 0; n < 10; n++) steps.push(session.submit('kept.add(n)', { n }));
      await Promise.all(steps);
      expect((await session.submit('kept')).toArray()).toEqual([...Array(10).keys()]);
    });

    test('wrong or missing credentials run nothing, whoever else is signed in', async () => {
      const [g, text] = [traversal({ mimeType }), randomUUID()];
      await count(g, text);
      const wrong = traversal({ mimeType, password: 'wrong' });
      const add = (source: any) => refusal(source.addV('note').property('text', text).iterate());
      const refusals = [...(await Promise.all([add(wrong), add(wrong)])), await add(wrong)];
      refusals.push(await add(traversal({ mimeType, authenticator: undefined })));
      expect(refusals.map(([code]) => code)).toEqual([401, 401, 401, 407]);
      expect(await count(g, text)).toBe(0);
    });

    test('an unknown graph and a failing script are refused as the server itself refuses them', async () => {
      const ask = (url?: string) =>
        Promise.all([
          refusal(client({ mimeType, url, graph: 'nowhere' }).submit('g.V()')),
          refusal(traversal({ mimeType, url, graph: 'nowhere' }).V().toList()),
          refusal(client({ mimeType, url }).submit('throw new IllegalStateException("no")')),
        ]);
      const answers = await ask();
      expect(answers.map(([code]) => code)).toEqual([499, 499, 597]);
      expect(answers).toEqual(await ask(Object.values(rig().proxies)[0].target));
    });
  });

  test.skipIf(!python3)('the Python driver works in both serializers', async () => {
    const { cluster, graph, credentials, sourceOf } = rig();
    const args = [socketUrl(cluster.gateways[0].url), sourceOf(graph), sourceOf('nowhere')];
    const { stdout } = await promisify(execFile)(
      await pythonWith('gremlinpython', '3.7.3'),
      [join(root, 'e2e/support/gremlin-driver.py'), ...args, credentials.username],
      { env: { ...process.env, PASSWORD: credentials.password }, timeout: 200_000 },
    );
    const seen = {
      wrongPassword: 401,
      missing: [499, expect.stringMatching(/^Could not alias \[g\]/)],
      scripts: [1, 2, 3, 4, 5, 6, 7, 8],
      parts: [10, 5050],
      session: [42],
      transactions: [
        ['rollback', 0, 0],
        ['commit', 0, 2],
      ],
    };
    expect(JSON.parse(stdout)).toEqual([seen, seen]);
  });

  test('a script that changes the schema is answered once the change is known', async () => {
    const { cluster, graph, addKey } = rig();
    await client().submit(addKey('added'));
    const { schema } = await cluster.api.getGraph({ params: cluster.graph(graph) });
    expect(schema?.properties).toHaveProperty('added');
    await cluster.untilGraph(graph, 'READY');
  });

  test('a session whose connection to its replica is lost gets errors, and commits nothing', async () => {
    const [g, text] = [traversal(), randomUUID()];
    const tx = g.tx();
    const add = (source: any) => source.addV('note').property('text', text).iterate();
    const within = tx.begin();
    await add(within);
    for (const proxy of Object.values(rig().proxies))
      proxy.cut((head) => head.includes('x-caller: driver'));
    await until(
      'the loss is seen',
      async () => (await samples()).graphwarden_gateway_sessions === 0,
    );

    const lost = [500, expect.stringContaining('session was lost')];
    expect(await refusal(add(within))).toEqual(lost);
    expect(await refusal(tx.commit())).toEqual(lost);
    expect(await count(g, text)).toBe(0);
    await tx.close();
  });

  test('a replica that dies within a request fails it, and nothing runs twice', async () => {
    const { proxies } = rig();
    const [g, scripts, text] = [traversal(), client(), randomUUID()];
    const slowWrite = `g.addV('note').property('text', text).iterate(); g.tx().commit(); Thread.sleep(20000)`;
    const failed = refusal(scripts.submit(slowWrite, { text }));
    await until('it has written', () => count(g, text));
    const busy = await until('its replica is known', async () => {
      const now = await samples();
      const open = (id: string) =>
        now[`graphwarden_gateway_in_flight{replica="${id}",port="gremlin"}`];
      return Object.keys(proxies).find(open);
    });
    proxies[busy].refuse();
    onTestFinished(() => proxies[busy].heal());

    expect(await failed).toEqual([
      500,
      expect.stringMatching(`${busy} .* may or may not have run`),
    ]);
    const again = `g.V().hasLabel('note').values('text').is(text).count()`;
    expect(await first(scripts.submit(again, { text }))).toBe(1);
  });
}
