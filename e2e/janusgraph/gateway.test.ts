import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { intBytes, stringBytes, uuidBytes } from '../../server/gremlin/graph-binary.ts';
import { startCluster } from '../support/cluster.ts';
import { driverCases, driversOf, GRAPHBINARY } from '../support/gremlin-drivers.ts';
import type { DriverRig } from '../support/gremlin-drivers.ts';
import { openSocket } from '../support/gremlin-socket.ts';
import { http } from '../support/http.ts';
import { discardGraph, freshGraph } from '../support/janus-cluster.ts';
import { credentials, engineEnv, groovy, servers } from '../support/janusgraph.ts';
import { replicaOf } from '../support/native.ts';
import { startProxy } from '../support/proxy.ts';
import { until } from '../support/until.ts';

const { username, password } = credentials;
let rig: DriverRig;
const { client } = driversOf(() => rig);

const post = (body: object, secret = password) =>
  http('POST', rig.cluster.gateways[0].url, body, {
    authorization: `Basic ${btoa(`${username}:${secret}`)}`,
  });

async function signedIn() {
  const raw = await openSocket(rig.cluster.gateways[0].url);
  onTestFinished(() => raw.socket.terminate());
  const { id, code } = await raw.run('0');
  expect(code).toBe(407);
  raw.heard.length = 0;
  const sasl = btoa(`\0${username}\0${password}`);
  expect((await raw.answer(raw.send('authentication', { sasl }, id!))).code).toBe(200);
  return raw;
}

beforeAll(async () => {
  const cluster = await startCluster({ servers: 0 });
  const proxies = await Promise.all(servers.map(({ url }) => startProxy(url)));
  rig = {
    cluster,
    graph: freshGraph('gateway').name,
    credentials,
    proxies: Object.fromEntries(proxies.map((proxy) => [new URL(proxy.url).host, proxy])),
    sourceOf: (graph) => `${graph}_traversal`,
    addKey: (name) =>
      `m = g.graph.openManagement(); m.makePropertyKey('${name}').dataType(String.class).make(); m.commit()`,
  };
  const flags = ['--engine', 'janusgraph', ...proxies.flatMap(({ url }) => ['--server', url])];
  await Promise.all([
    ...proxies.map(({ url }) =>
      cluster.addAgent({ flags: [...flags, '--for', url], env: engineEnv }),
    ),
    cluster.addGateway({ engine: 'janusgraph', flags: ['--hold', '3m'] }),
  ]);
  for (const replica of Object.keys(rig.proxies)) await cluster.untilReplica(replica, 'live');
});

afterAll(async () => {
  await rig.cluster.stop();
  await Promise.all(Object.values(rig.proxies).map((proxy) => proxy.stop()));
  await discardGraph(rig.graph);
});

describe('over HTTP', () => {
  test('refusals of unknown aliases cross no answers, and lend no credentials', async () => {
    await Promise.all(
      Array.from({ length: 12 }, async (_, caller) => {
        const echo = `echo${caller}`;
        const refused = await post({ gremlin: 'g.V()', aliases: { g: 'nowhere_traversal' } });
        expect([refused.status, refused.body.message]).toEqual([
          400,
          expect.stringMatching(/^Could not rebind \[g\] to \[nowhere_traversal\]/),
        ]);
        const { body } = await post({ gremlin: 'echo', bindings: { echo } });
        expect(body.result.data['@value']).toEqual([echo]);
        expect((await post({ gremlin: '1' }, 'wrong')).status).toBe(401);
      }),
    );
  });

  test('a traversal source that only one server has is found there, by either transport', async () => {
    const name = `g${randomUUID().slice(0, 8)}x`;
    const manager = 'org.janusgraph.graphdb.management.JanusGraphManager.getInstance()';
    await groovy(1, `${manager}.putTraversalSource(input, graph.traversal()); null`, name);
    onTestFinished(() => groovy(1, `${manager}.removeTraversalSource(input); null`, name));
    for (let round = 0; round < 6; round++) {
      const answer = await post({ gremlin: 'g.inject(1)', aliases: { g: name } });
      expect([answer.status, replicaOf(answer)]).toEqual([200, Object.keys(rig.proxies)[1]]);
      expect((await client({ traversalSource: name }).submit('g.inject(1)')).first()).toBe(1);
    }
  });
});

describe('frames that no driver here sends', () => {
  test('one that the server cannot read gets its error, under its own id', async () => {
    const raw = await signedIn();
    const bindings = { n: { '@type': 'g:Int32', '@value': 'no number' } };
    expect(await raw.run('n', { bindings })).toMatchObject({ code: 499 });
    const old = client({ mimeType: 'application/vnd.gremlin-v2.0+json', traversalSource: 'g' });
    await expect(old.submit('1')).rejects.toThrow('cannot read application/vnd.gremlin-v2.0+json');
    expect(await raw.run('g.inject(1)', { aliases: { g: 'g' } })).toMatchObject({ code: 200 });
  });

  test("a session is found behind a value of JanusGraph's own types", async () => {
    const raw = await signedIn();
    const text = (value: string) => Buffer.concat([Buffer.of(3, 0), stringBytes(value)]);
    const session = [text('session'), text(randomUUID())];
    async function run(script: string, ...bindings: Buffer[]) {
      const id = randomUUID();
      const map = [Buffer.of(0x0a, 0), intBytes(bindings.length / 2), ...bindings];
      raw.socket.send(
        Buffer.concat([
          ...[Buffer.from(`\x20${GRAPHBINARY}\x81`, 'latin1'), uuidBytes(id)],
          ...[stringBytes('eval'), stringBytes('session'), intBytes(3)],
          ...[text('bindings'), ...map, text('gremlin'), text(script), ...session],
        ]),
      );
      return raw.answer(id);
    }
    const { data } = await run('kept = Geoshape.point(1, 2)');
    const shape = data.subarray(data.indexOf('janusgraph.Geoshape') - 5);
    const same = await run('"same: ${kept == given}".toString()', text('given'), shape);
    expect([same.code, String(same.data)]).toEqual([200, expect.stringContaining('same: true')]);

    for (const proxy of Object.values(rig.proxies)) proxy.cut((head) => head.includes('Upgrade'));
    await until('the session is reported as lost', async () => {
      const { message } = await run('given', text('given'), shape);
      return message.includes('session was lost');
    });
    for (const replica of Object.keys(rig.proxies)) await rig.cluster.untilReplica(replica, 'live');
  });
});

driverCases(() => rig);

test("a property that a script gives to a label is seen at once, although no server's cache drops the label", async () => {
  const run = (body: string) =>
    client().submit(
      `m = g.graph.openManagement(); try { ${body} } finally { if (m.isOpen()) m.rollback() }`,
    );
  const add = (label: string, key: string) =>
    run(
      `m.addProperties(${label}, m.makePropertyKey('${key}').dataType(String).make()); m.commit()`,
    );
  await add("m.makeVertexLabel('grown').make()", 'first');
  await add("m.getVertexLabel('grown')", 'second');
  const { schema } = await rig.cluster.api.getGraph({ params: rig.cluster.graph(rig.graph) });
  expect(schema?.vertices?.grown.properties).toEqual(['first', 'second']);
  for (let round = 0; round < 6; round++) {
    const members = await run("m.getVertexLabel('grown').mappedProperties()*.name().sort()");
    expect(members.toArray()).toEqual(['first', 'second']);
  }
});
