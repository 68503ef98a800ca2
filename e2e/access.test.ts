import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { createApi, routeUrl } from '../server/client/api.ts';
import type { Api } from '../server/client/api.ts';
import { limits } from '../server/contract/limits.ts';
import type { Route } from '../server/contract/api/route.ts';
import { routes } from '../server/contract/routes.ts';
import type { RouteName } from '../server/contract/routes.ts';
import { closeServer, listen } from '../server/runtime/listen.ts';
import { Keyring } from '../server/store/access/keyring.ts';
import { withPass } from '../server/store/access/passes.ts';
import type { Cluster } from './support/cluster.ts';
import { flood } from './support/flood.ts';
import { http } from './support/http.ts';
import { graphClient } from './support/native.ts';
import { runCli } from './support/part.ts';
import { bearer, secrets, startGuardedCluster } from './support/tokens.ts';
import { until } from './support/until.ts';

let cluster: Cluster;
let first: string, second: string;
/** It never fails over: a repeated call is audited twice, and only the maker of a token knows it at once. */
let api: Api;
/** Every secret that a part has seen. */
const seen = Object.values(secrets);

beforeAll(async () => {
  cluster = await startGuardedCluster({ coordinators: 2 });
  [first, second] = cluster.coordinators.map(({ url }) => url);
  api = createApi({ urls: [first], actor: 'test', token: secrets.operator });
});
afterAll(() => cluster?.stop());

const get = (url: string, headers = {}) => http('GET', url, undefined, headers);
const statusOf = async (url: string, headers = {}) => (await get(url, headers)).status;
const basic = (password: string) => ({ authorization: `Basic ${btoa(`anyone:${password}`)}` });
const cli = (args: string[], token: string | undefined = secrets.operator) =>
  runCli(args, { GRAPHWARDEN_URL: first, GRAPHWARDEN_TOKEN: token });

async function newToken(name: string, more: object = {}) {
  const { secret } = await api.createToken({ body: { name, role: 'viewer', ...more } });
  seen.push(secret);
  return secret;
}

async function signIn(url: string, token: string, headers = {}) {
  const answer = await http('POST', `${url}/api/v1/session`, undefined, {
    ...bearer(token),
    ...headers,
  });
  const [cookie, ...attributes] = answer.headers.get('set-cookie')!.split('; ');
  seen.push(cookie.split('=')[1]);
  return { headers: { cookie }, attributes };
}

/** Gives 101 and the socket, or the status of the refusal. */
async function watch(url: string, query: string, headers = {}) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/api/v1/watch?${query}`, { headers });
  const closed = new Promise<number>((resolve) => socket.on('close', resolve));
  const status = await once(socket, 'open').then(
    () => 101,
    (error) => Number(/\d{3}$/.exec(error.message)),
  );
  return { status, socket, closed };
}

describe('the route table', () => {
  const table = Object.entries(routes) as [RouteName, Route][];

  /** With no body and no such cluster, a call that gets in changes nothing. */
  function call(name: RouteName, route: Route, token?: string, inCluster = 'other') {
    const names = route.path.match(/(?<=:)\w+/g) ?? [];
    const params = Object.fromEntries(names.map((one) => [one, 'nothing']));
    const url = first + routeUrl(name, { params: { ...params, cluster: inCluster } });
    return http(route.method, url, undefined, token ? bearer(token) : {});
  }

  test.each(table)('%s takes only the tokens that it is for', async (name, route) => {
    const missing = await call(name, route);
    expect([missing.status, missing.body.code]).toEqual([401, 'unauthorized']);
    expect(missing.headers.get('www-authenticate')).toMatch(/^Bearer/);

    const admitted = async (token: string) => {
      const { status } = await call(name, route, token);
      expect(status).not.toBe(401);
      return status !== 403;
    };
    expect({
      viewer: await admitted(secrets.viewer),
      operator: await admitted(secrets.operator),
      itsAgent: await admitted(secrets.stranger),
      anotherClustersAgent: await admitted(secrets.agent),
    }).toEqual({
      viewer: route.role === 'viewer',
      operator: route.role !== 'agent',
      itsAgent: route.role === 'agent' || route.alsoAgent === true,
      anotherClustersAgent: false,
    });
  });

  test('a viewer can change nothing but its own session', () => {
    const open = table.filter(([, { role, method }]) => role === 'viewer' && method !== 'GET');
    // A plan is a POST for its body's sake.
    expect(open.map(([name]) => name)).toEqual(['planGraphs', 'signIn', 'signOut']);
  });

  test('each change that an operator can ask for is in the audit trail, allowed or denied', async () => {
    for (const [action, route] of table) {
      if (route.role !== 'operator' || route.method === 'GET') continue;
      await call(action, route, secrets.viewer);
      const { items } = await api.listAudit({ query: { action, actor: 'vera', limit: 1 } });
      expect(items, action).toMatchObject([{ status: 403, address: '127.0.0.1' }]);
    }
  });

  test("an agent's token cannot change its cluster's settings", async () => {
    const agent = createApi({ urls: [first], actor: 'test', token: secrets.agent });
    const body = { engine: 'builtin', settings: { observe: true } };
    await expect(agent.declareCluster({ params: cluster.params, body })).rejects.toMatchObject({
      problem: { status: 403 },
    });
  });

  test('a stranger is refused before its body is read, and a caller at the size limit', async () => {
    const huge = JSON.stringify({ name: 'x'.repeat(300_000) });
    const post = (headers = {}) => http('POST', `${first}/api/v1/tokens`, huge, headers);
    expect((await post()).status).toBe(401);
    expect((await post(bearer(secrets.operator))).status).toBe(413);
  });

  test('only health and fixed files are public', async () => {
    for (const path of ['/healthz', '/readyz', '/api/v1/openapi.json', '/runbook'])
      expect(await statusOf(first + path), path).toBe(200);
    expect((await fetch(`${first}/api/v1/clusters`, { method: 'HEAD' })).status).toBe(401);
    const { headers } = await get(`${first}/api/v1/clusters`);
    expect(Object.fromEntries(headers)).toMatchObject({
      'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    });
  });
});

test.each([
  ['nobody', '', 401],
  ['viewer', 'vitals=true&indexes=true', 101],
  ['viewer', 'cluster=local&replica=r', 403],
  ['operator', 'cluster=local&replica=r', 403],
  ['agent', 'cluster=local&kinds=graph&replica=r', 101],
  ['agent', 'kinds=graph', 403],
  ['agent', 'cluster=local', 403],
  ['agent', 'cluster=local&kinds=alert', 403],
  ['agent', 'cluster=local&kinds=graph&indexes=true', 403],
  ['stranger', 'cluster=local&kinds=graph', 403],
] as const)('the watch answers %s, asking for "%s", with %i', async (who, query, expected) => {
  const { status, socket, closed } = await watch(
    first,
    query,
    who === 'nobody' ? {} : bearer(secrets[who]),
  );
  expect(status).toBe(expected);
  if (status !== 101) return;
  socket.send('{}');
  expect(await closed, 'it takes no message, whatever the role').toBe(1008);
});

test('/metrics needs a token on every part, and probes need none', async () => {
  const { coordinators, servers, gateways, indexers } = cluster;
  for (const part of [coordinators[0], servers[0], gateways[0], indexers[0]]) {
    const url = `${part.metricsUrl}/metrics`;
    expect(await statusOf(url), part.args[0]).toBe(401);
    expect((await get(url, bearer(secrets.metrics))).body).toContain('process_cpu');
    expect(await statusOf(`${part.metricsUrl}/healthz`)).toBe(200);
  }
  for (const { url } of [coordinators[0], servers[0]]) {
    expect(await statusOf(`${url}/metrics`, bearer(secrets.viewer))).toBe(200);
    expect(await statusOf(`${url}/metrics`, bearer(secrets.agent))).toBe(403);
  }
  expect(await statusOf(`${first}/api/v1/clusters`, bearer(secrets.metrics))).toBe(401);
});

describe('a whole cluster', () => {
  const via = (headers: Record<string, string>, name = 'people') =>
    graphClient(cluster.gateways[0].url, name, headers);

  test("graph clients work through the gateway with their own tokens, and never with the gateway's", async () => {
    for (const [headers, status] of [
      [{}, 401],
      [basic('wrong'), 401],
      [bearer(secrets.viewer), 403],
      [bearer(secrets.agent), 403],
    ] as const)
      expect((await via(headers).create()).status).toBe(status);
    const [operator, viewer] = [via(basic(secrets.operator)), via(bearer(secrets.viewer))];
    expect((await operator.create()).status).toBe(201);
    await operator.addPeople();
    expect((await operator.addPerson({ name: 'ada' })).status).toBe(201);

    expect((await viewer.ok('GET', '/graph/vertices')).vertices).toHaveLength(1);
    expect((await viewer.addPerson({ name: 'eve' })).status).toBe(403);
    await expect(viewer.addKey('age')).rejects.toThrow('403');
    await expect(via({}).addKey('age')).rejects.toThrow('401');
    expect((await viewer.drop()).status).toBe(403);
    expect((await via(bearer(secrets.agent)).call('GET', '/schema')).status).toBe(403);
    const anonymous = await via({}).call('GET', '');
    expect([anonymous.status, anonymous.body.status]).toEqual([401, undefined]);
    expect(anonymous.headers.get('www-authenticate')).toMatch(/^Basic/);

    expect((await operator.drop()).status).toBe(204);
    const { items } = await api.listAudit({ query: { actor: 'olga', limit: 2 } });
    expect(items.map(({ action, subject }) => `${action} ${subject}`)).toEqual([
      'dropGraph DEFAULT/people',
      'createGraph DEFAULT/people',
    ]);
  });

  test('the actor comes from the token, and the trail holds what was chosen but no secret', async () => {
    const params = cluster.graph('audited');
    const index = { ...params, index: 'names' };
    const search = { names: { on: 'vertices' as const, label: 'person', properties: ['name'] } };
    seen.push('hunter2');
    const body = { config: { 'db.password': 'hunter2' } };
    await expect(api.createGraph({ params: cluster.graph('refused'), body })).rejects.toThrow(
      'no such setting',
    );
    await api.createGraph({
      params,
      body: { template: 'social', schema: { search } },
    });
    await api.addVertex({ params, body: { label: 'person', properties: { name: 'ada' } } });
    // A write waits only so long for an index that is still being made.
    await expect
      .poll(async () => (await api.searchIndex({ params: index, query: { text: 'ada' } })).matches)
      .toHaveLength(1);
    await api.setIndexMode({ params: index, body: { mode: 'deferred' } });
    await api.pauseIndex({ params: { ...index, index: 'none' } }).catch(() => {});

    const trail = async () =>
      (await api.listAudit({ query: { cluster: 'local', limit: 4 } })).items.map(
        ({ actor, action, subject, detail, status }) => [actor, action, subject, detail, status],
      );
    await expect.poll(trail).toEqual([
      ['olga', 'pauseIndex', 'DEFAULT/audited/none', null, 404],
      ['olga', 'setIndexMode', 'DEFAULT/audited/names', 'mode=deferred', 200],
      ['olga', 'addVertex', 'DEFAULT/audited', 'label=person', 201],
      ['olga', 'createGraph', 'DEFAULT/audited', 'template=social', 201],
    ]);
    const { items } = await api.listEvents({ query: { name: 'audited' } });
    const actors = Object.fromEntries(items.map(({ type, actor }) => [type, actor]));
    expect(actors).toMatchObject({
      'graph.reserved': 'olga',
      'graph.started': 'parts (agent server-1)',
    });
    const { stdout } = await cli(['audit', '--limit', '2'], secrets.viewer);
    expect(stdout.split('\n')[2]).toMatch(/olga +setIndexMode +local +\S+ +done +mode=deferred$/);
  });

  test("a check costs no query, and a pass is good only on one cluster's servers, during its call", async () => {
    let queries = 0;
    const query = (text: string, values?: readonly unknown[]) => {
      queries++;
      return cluster.database.query(text, values && [...values]);
    };
    const keyring = new Keyring({ query }, { runTokens: [], withSessions: true });
    await keyring.refresh();
    const grant = await keyring.identify(secrets.viewer, '');
    await keyring.identify(secrets.operator, '');
    expect(queries).toBe(1);

    const list = (pass: string) => statusOf(`${cluster.servers[0].url}/graphs`, bearer(pass));
    const token = grant.token!.id;
    const ended = await withPass(cluster.database, { token, cluster: 'local' }, async (pass) => {
      expect(await list(pass)).toBe(200);
      expect(await statusOf(`${first}/api/v1/clusters`, bearer(pass))).toBe(401);
      const [stored] = await cluster.database.query('SELECT * FROM passes');
      expect(JSON.stringify(stored)).not.toContain(pass);
      expect(await list(`gwp_${stored.hash}`)).toBe(401);
      return pass;
    });
    expect(await list(ended)).toBe(401);
    expect(await withPass(cluster.database, { token, cluster: 'other' }, list)).toBe(401);
    await withPass(cluster.database, { token, cluster: 'local' }, async (pass) => {
      await cluster.database.query('UPDATE passes SET "expiresAt" = now() - interval \'1 s\'');
      expect(await list(pass)).toBe(401);
    });
  });
});

test('a token is shown once, works everywhere at once, and its revocation closes its sockets everywhere', async () => {
  const description = '<b>night</b> \x1b[2J\x9b1m\u202eshift';
  const made = await cli([
    'token',
    'create',
    'nina',
    '--role',
    'viewer',
    '--description',
    description,
  ]);
  expect(made.stdout).toMatch(/^gw_[\w-]{43}\n$/);
  const secret = made.stdout.trim();
  seen.push(secret);
  const session = await signIn(second, secret);
  const sockets = await Promise.all([
    watch(first, '', session.headers),
    watch(second, '', bearer(secret)),
  ]);
  const bystander = await watch(second, '', bearer(secrets.viewer));
  expect(sockets.map(({ status }) => status)).toEqual([101, 101]);
  const data = `${cluster.servers[0].url}/graphs`;
  expect(await statusOf(data, basic(secret))).toBe(200);

  const [text, json, denied] = await Promise.all([
    cli(['token', 'list']),
    cli(['token', 'list', '--json']),
    cli(['token', 'revoke', 'olga'], secret),
  ]);
  expect(text.stdout).toMatch(/^nina +viewer +- +active .* olga +<b>night<\/b> /m);
  expect(JSON.parse(json.stdout)).toContainEqual(expect.objectContaining({ description }));
  for (const { stdout } of [text, json]) {
    expect(stdout).not.toContain(secret);
    expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  expect(denied).toMatchObject({ code: 7, stderr: expect.stringContaining('role operator') });

  expect((await cli(['token', 'revoke', 'nina'])).code).toBe(0);
  expect(await Promise.all(sockets.map(({ closed }) => closed))).toEqual([1008, 1008]);
  expect(await statusOf(`${first}/api/v1/clusters`, session.headers)).toBe(401);
  expect(await statusOf(`${second}/api/v1/clusters`, bearer(secret))).toBe(401);
  await until('the server refuses it', async () => (await statusOf(data, basic(secret))) > 400);
  expect(bystander.socket.readyState).toBe(WebSocket.OPEN);
  bystander.socket.terminate();
});

test('a token ends when it expires', async () => {
  const secret = await newToken('brief', { expiresIn: '1h' });
  const { closed } = await watch(second, '', bearer(secret));
  await cluster.database.query(
    `WITH sooner AS (UPDATE tokens SET "expiresAt" = now() + interval '2 s' WHERE name = 'brief')
     UPDATE access_head SET version = gen_random_uuid()`,
  );
  expect(await closed).toBe(1008);
  const brief = (await api.listTokens({})).items.find(({ name }) => name === 'brief');
  expect(brief?.state).toBe('expired');
});

test.each([
  [{ name: 'olga', role: 'viewer' }, 409],
  [{ name: 'a b', role: 'viewer' }, 400],
  [{ name: 'a', role: 'agent' }, 400],
  [{ name: 'a', role: 'operator', cluster: 'local' }, 400],
  [{ name: 'a', role: 'viewer', expiresIn: '0s' }, 400],
])('the token %j gets %i', async (body, status) => {
  const answer = await http('POST', `${first}/api/v1/tokens`, body, bearer(secrets.operator));
  expect(answer.status).toBe(status);
});

test('a session is not the token, works on any coordinator, and ends at sign-out', async () => {
  const { headers, attributes } = await signIn(first, secrets.viewer);
  expect(headers.cookie).not.toContain(secrets.viewer);
  expect(attributes.sort()).toEqual([
    'HttpOnly',
    'Max-Age=43200',
    'Path=/api/v1',
    'SameSite=Strict',
  ]);
  const behindProxy = await signIn(first, secrets.viewer, { origin: first.replace(':', 's:') });
  expect(behindProxy.attributes).toContain('Secure');

  const session = `${second}/api/v1/session`;
  expect((await get(session, headers)).body).toEqual({ name: 'vera', role: 'viewer' });
  expect((await http('POST', session, undefined, headers)).status).toBe(401);
  const foreign = { ...headers, origin: 'https://other.example' };
  expect((await http('DELETE', session, undefined, foreign)).status).toBe(403);
  const { closed } = await watch(first, '', headers);

  const out = await http('DELETE', session, undefined, headers);
  expect(out.headers.get('set-cookie')).toContain('Max-Age=0');
  expect(await closed).toBe(1008);
  expect(await statusOf(session, headers)).toBe(401);
  expect(await statusOf(session, behindProxy.headers)).toBe(200);
});

test('failed sign-ins get 429, which holds up no valid token', async () => {
  const signIn = (token: string) =>
    http('POST', `${second}/api/v1/session`, undefined, bearer(token));
  seen.push('not-a-token');
  const answers = await Promise.all(Array.from({ length: 60 }, () => signIn('not-a-token')));
  const limited = answers.find(({ status }) => status === 429);
  expect(limited?.headers.get('retry-after')).toBe('1');
  expect(answers.filter(({ status }) => status !== 401 && status !== 429)).toEqual([]);
  expect((await signIn(secrets.viewer)).status).toBe(200);
});

test('a viewer cannot fill the audit trail', async () => {
  const headers = bearer(await newToken('noisy'));
  const deny = () => http('DELETE', `${first}/api/v1/tokens/olga`, undefined, headers);
  const statuses = (await Promise.all(Array.from({ length: 300 }, deny))).map(
    ({ status }) => status,
  );
  expect(new Set(statuses)).toEqual(new Set([403, 429]));
  const { items } = await api.listAudit({ query: { actor: 'noisy', limit: 1000 } });
  expect(items).toHaveLength(statuses.filter((status) => status === 403).length);
});

test("an agent cannot fill the audit trail by asking for its cluster's settings", async () => {
  const headers = bearer(await newToken('pushy', { role: 'agent', cluster: 'local' }));
  const body = { engine: 'builtin', settings: { observe: true } };
  const deny = async () =>
    (await http('PUT', `${first}/api/v1/clusters/local`, body, headers)).status;
  const statuses = await Promise.all(Array.from({ length: 300 }, deny));
  expect(new Set(statuses)).toEqual(new Set([403, 429]));
  const { items } = await api.listAudit({ query: { actor: 'pushy', limit: 1000 } });
  expect(items).toHaveLength(statuses.filter((status) => status === 403).length);
});

test("a secret that is given as a token's name stays out of the audit trail", async () => {
  for (const token of [secrets.operator, secrets.viewer])
    await http('DELETE', `${first}/api/v1/tokens/${secrets.agent}`, undefined, bearer(token));
  const { items } = await api.listAudit({ query: { action: 'revokeToken', limit: 2 } });
  expect(items.map(({ actor, subject }) => [actor, subject])).toEqual([
    ['vera', '[hidden]'],
    ['olga', '[hidden]'],
  ]);
});

const stranger = () => createApi({ urls: [first], actor: 'test', token: secrets.stranger });

/** A graph of the cluster `other`, which has no replica, so that it never becomes ready. */
async function adoptUnserved(name: string) {
  const params = { cluster: 'other', space: 'DEFAULT', name };
  await stranger().declareCluster({ params, body: { engine: 'builtin' } });
  const graphs = [{ space: 'DEFAULT', name }];
  await stranger().adoptGraphs({ params, body: { revision: 0, spaces: [], graphs } });
  return params;
}

test('a flood of waits is refused beyond its bound, while other calls are served', async () => {
  const headers = bearer(await newToken('patient'));
  await adoptUnserved('never');
  const url = `${first}/api/v1/clusters/other/graphspaces/DEFAULT/graphs/never`;

  const waits = flood(`${url}?wait=all&timeout=5m`, limits.waitsPerToken + 20, headers);
  await until('the surplus is answered', () => waits.statuses.length >= 20);
  expect(await statusOf(url, headers)).toBe(200);
  const brief = `${url}?wait=all&timeout=1ms`;
  expect(await statusOf(brief, bearer(secrets.viewer))).toBe(504);
  expect(waits.statuses).toEqual(Array(20).fill(429));
  waits.leave();
  await until('there is room again', async () => (await statusOf(brief, headers)) === 504);
});

test("a gateway's answer to a trial call is not read without end", async () => {
  const endless = createServer((_, response) => {
    const chunk = Buffer.alloc(1 << 20, ' ');
    response.on('drain', () => response.write(chunk)).write(chunk);
  });
  const url = await listen(endless, { host: '127.0.0.1', port: 0 });
  onTestFinished(() => closeServer(endless, 0));
  const params = await adoptUnserved('tried');
  await stranger().renewGateway({
    params: { cluster: 'other', gateway: 'endless' },
    body: { url, watch: { connected: true, position: null, reconnects: 0 } },
  });
  await expect(
    api.addVertex({ params, body: { label: 'person', properties: {} } }),
  ).rejects.toThrow('The answer is larger than 16 MiB');
});

test('no secret is in the database, or in any log', async () => {
  const [{ stored }] = await cluster.database.query(
    `SELECT concat((SELECT json_agg(t) FROM tokens t), (SELECT json_agg(s) FROM sessions s),
       (SELECT json_agg(a) FROM audit_entries a), (SELECT json_agg(e) FROM events e)) AS stored`,
  );
  const { coordinators, servers, gateways, indexers } = cluster;
  const logs = [...coordinators, ...servers, ...gateways, ...indexers].map(({ output }) => output);
  expect(stored).toContain('olga');
  expect(logs.filter((log) => !log.includes('listening'))).toEqual([]);
  expect(seen.filter((secret) => [stored, ...logs].join().includes(secret))).toEqual([]);
});

test('nothing falls open when the last token is revoked, or the database is down', async () => {
  const doors = [
    `${second}/api/v1/templates`,
    `${second}/metrics`,
    `${cluster.servers[0].url}/graphs`,
  ];
  const { items } = await api.listTokens({});
  const others = items.filter(({ name, state }) => state === 'active' && name !== 'olga');
  for (const { name } of [...others, { name: 'olga' }]) await api.revokeToken({ params: { name } });
  for (const door of doors) {
    await until(
      'it is refused',
      async () => (await statusOf(door, bearer(secrets.operator))) > 400,
    );
    expect(await statusOf(door), door).toBe(401);
  }

  await until('the agent says why it is shut out', async () => {
    const { body } = await get(`${cluster.servers[0].url}/readyz`);
    return body.includes('unknown, expired or revoked');
  });

  await cluster.database.stop();
  for (const door of [doors[0], doors[2]]) {
    await until('its tokens are too old to trust', async () => {
      const status = await statusOf(door);
      return status !== 401 && status;
    }).then((status) => expect(status, door).toBe(503));
  }
  expect(await statusOf(doors[1])).toBe(401);
  expect(await statusOf(doors[1], bearer(secrets.metrics))).toBe(200);
});
