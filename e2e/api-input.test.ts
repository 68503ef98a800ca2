import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { afterAll, beforeAll, expect, test } from 'vitest';
import WebSocket from 'ws';
import { problem } from '../server/contract/api/problem.ts';
import { routes } from '../server/contract/routes.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { http } from './support/http.ts';

let cluster: Cluster;
let url: string;
beforeAll(async () => {
  cluster = await startCluster({ servers: 0 });
  url = cluster.coordinators[0].url;
  await cluster.api.declareCluster({ params: cluster.params, body: { engine: 'builtin' } });
});
afterAll(() => cluster.stop());

const head = () => cluster.database.query('SELECT revision FROM head');
const label = (vertex: object) => ({
  schema: { properties: { name: 'text' }, vertices: { person: vertex } },
});

test.each<[string, string, unknown, number, string, RegExp]>([
  ['an upper-case name', 'Sales', undefined, 400, 'name', /lower-case/],
  ['a name that is too long', 'a'.repeat(49), undefined, 400, 'name', /at most 48/],
  ['a name with a quote', "a';drop", undefined, 400, 'name', /letters, digits/],
  ['an unknown wait level', 'g?wait=most', undefined, 400, 'wait', /quorum/],
  ['a timeout with no unit', 'g?timeout=30', undefined, 400, 'timeout', /unit/],
  ['a timeout that is too long', 'g?timeout=1h', undefined, 400, 'timeout', /at most 5m/],
  ['an unknown parameter', 'g?wiat=none', undefined, 400, 'wiat', /not a known field/],
  ['an unknown field', 'g', { shema: {} }, 400, 'shema', /not a known field/],
  ['an unknown template', 'g', { template: 'shop' }, 400, 'template', /social/],
  [
    'an unknown type',
    'g',
    { schema: { properties: { age: 'integer' } } },
    400,
    'schema.properties.age',
    /int, long/,
  ],
  [
    'a property that does not exist',
    'g',
    label({ properties: ['age'] }),
    400,
    'schema.vertices.person.properties',
    /"age"/,
  ],
  [
    'a property that objects inherit',
    'g',
    label({ properties: ['constructor'] }),
    400,
    'schema.vertices.person.properties',
    /"constructor"/,
  ],
  [
    'a key outside its label',
    'g',
    label({ key: ['name'] }),
    400,
    'schema.vertices.person.key',
    /"name"/,
  ],
  [
    'an edge from nothing',
    'g',
    { schema: { edges: { knows: { from: 'a', to: 'a' } } } },
    400,
    'schema.edges.knows.from',
    /not a vertex label/,
  ],
  ['NUL in a setting', 'g', { config: { nickname: 'a\0b' } }, 400, 'config.nickname', /NUL/],
  [
    'half a surrogate pair',
    'g',
    '{"config":{"nickname":"\\ud800"}}',
    400,
    'config.nickname',
    /Unicode/,
  ],
  [
    '__proto__ as a name',
    'g',
    '{"schema":{"properties":{"__proto__":"text"}}}',
    400,
    'body',
    /__proto__/,
  ],
  ['broken JSON', 'g', '{"schema": ', 400, 'body', /valid JSON/],
  ['a body that is no object', 'g', '[]', 400, 'body', /object/],
  ['an oversize body', 'g', { config: { nickname: 'x'.repeat(4_300_000) } }, 413, 'body', /4 MiB/],
])(
  '%s gets a problem that names the field and the rule, and changes nothing',
  async (_, path, body, status, field, rule) => {
    const before = await head();
    const answer = await http('PUT', cluster.graphUrl(path), body);
    expect(answer.status).toBe(status);
    expect(answer.headers.get('content-type')).toContain('application/problem+json');
    expect(problem.parse(answer.body).errors).toContainEqual({
      field,
      rule: expect.stringMatching(rule),
    });
    expect(await head()).toEqual(before);
  },
);

test.each<[string, string, number, RegExp]>([
  ['GET', '/clusters/nowhere/graphs', 404, /no cluster "nowhere"/],
  ['PUT', '/clusters/nowhere/graphspaces/DEFAULT/graphs/g', 404, /no cluster "nowhere"/],
  ['DELETE', '/clusters/local/graphspaces/DEFAULT/graphs/g', 404, /no graph DEFAULT\/g/],
  ['POST', '/clusters/local/replicas/nobody/drain', 404, /no replica "nobody"/],
  ['GET', '/nothing', 404, /openapi\.json/],
  ['GET', '/clusters/%zz', 400, /not a valid url/],
  ['GET', '/clusters?limit=0', 400, /limit/],
  ['GET', '/events?cursor=abc', 400, /cursor/],
  ['GET', '/clusters/local/graphs?state=FINE', 400, /one or more of PENDING/],
  ['PUT', '/clusters/local/graphspaces/DEFAULT/graphs/g', 503, /No replica .* is live/],
])('%s %s answers %i and says why', async (method, path, status, detail) => {
  expect(await http(method, `${url}/api/v1${path}`)).toMatchObject({
    status,
    body: { status, detail: expect.stringMatching(detail) },
  });
});

test('a form, as curl sends by default, is told to use JSON', async () => {
  const answer = await http('PUT', cluster.graphUrl('g'), '{}', {
    'content-type': 'application/x-www-form-urlencoded',
  });
  expect(answer).toMatchObject({
    status: 415,
    body: { detail: expect.stringContaining('application/json') },
  });
});

test('broken JSON is not quoted back, as it may hold a secret', async () => {
  const { body } = await http('PUT', cluster.graphUrl('g'), '{"config":{"password":hunter2}}');
  expect(JSON.stringify(body)).not.toContain('hunter2');
});

test.each([
  [{ host: 'rebound.example' }, 403],
  [{ host: '127.0.0.1.example' }, 403],
  [{ origin: 'https://other.example' }, 403],
  [{ origin: 'http://127.0.0.1:1' }, 403],
  [{ origin: 'null' }, 403],
  [{ host: 'localhost:7400', origin: 'http://localhost:7400' }, 200],
])('with %j the API, health and the watch answer %i', async (headers, status) => {
  for (const path of ['/api/v1/clusters', '/metrics']) {
    const [response] = await once(request(url + path, { headers }).end(), 'response');
    expect(response.resume().statusCode).toBe(status);
  }
  const socket = new WebSocket(`${url.replace('http', 'ws')}/api/v1/watch`, { headers });
  const outcome = await once(socket, 'open').then(() => 'open', String);
  socket.terminate();
  expect(outcome).toContain(status === 200 ? 'open' : '403');
});

test('the OpenAPI description has every route, with the rules that validate it', async () => {
  const { body: openapi } = await http('GET', `${url}/api/v1/openapi.json`);
  const operations = Object.values<any>(openapi.paths).flatMap((path) => Object.values<any>(path));
  expect(operations.map(({ operationId }) => operationId).sort()).toEqual(
    Object.keys(routes).sort(),
  );

  const create = operations.find(({ operationId }) => operationId === 'createGraph');
  expect(create.parameters).toContainEqual(
    expect.objectContaining({
      name: 'name',
      schema: expect.objectContaining({ pattern: '^[a-z][a-z0-9_]{0,47}$' }),
    }),
  );
  expect(create.requestBody.required).toBe(false);
  const references = JSON.stringify(openapi).matchAll(/"#\/components\/schemas\/(\w+)"/g);
  expect(Object.keys(openapi.components.schemas)).toEqual(
    expect.arrayContaining([...new Set([...references].map(([, name]) => name))]),
  );
});

test('a client that sends all of an oversize body before it reads still gets the refusal', async () => {
  const { hostname, port, host, pathname } = new URL(cluster.graphUrl('g'));
  const socket = connect(Number(port), hostname).pause();
  const body = ' '.repeat(40_000_000);
  const head = `PUT ${pathname} HTTP/1.1\r\nhost: ${host}\r\ncontent-type: application/json\r\ncontent-length: ${body.length}`;
  socket.write(`${head}\r\n\r\n${body}`);
  await once(socket, 'drain');
  expect(String(await once(socket.resume(), 'data'))).toMatch(/^HTTP\/1.1 413/);
  socket.destroy();
});
