import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createApi } from '../server/client/api.ts';
import type { Route } from '../server/contract/api/route.ts';
import { routes } from '../server/contract/routes.ts';
import { trialRoutes } from '../server/contract/routes/trial.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { python3, pythonWith } from './support/python.ts';
import { root, scratchFolder } from './support/scratch.ts';
import { secrets } from './support/tokens.ts';
import { until } from './support/until.ts';

const SEED = process.env.SEED ?? '1';
/** Calls of each route. Setting it also adds the phase that tries every bound of every field. */
const EXAMPLES = process.env.OPENAPI_EXAMPLES;

const SETTINGS = `
[checks]
enabled = false
status_code_conformance.enabled = true
content_type_conformance.enabled = true
response_schema_conformance.enabled = true
not_a_server_error.enabled = true
not_a_server_error.expected-statuses = ["2xx", "4xx", "502", "503", "504"]

# These would be calls of other routes, with this one's pins.
[phases.coverage]
unexpected-methods = []
`;

const incarnation = randomUUID();
const adopted = randomUUID();

/**
 * Parts call the addresses that the API stores, so no generated one may get there. The hooks replace each
 * with this server's. Besides, no gateway runs, and gateways can register only in the cluster `other`,
 * which the routes that call one are never given.
 */
async function startStandIn() {
  const server = createServer((_, response) => response.writeHead(503).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** `local` has a real server and an index. `other` is for agents' calls, and `spare` may be destroyed. */
async function furnish(cluster: Cluster, url: string) {
  const { api } = cluster;
  const agent = createApi({
    urls: [cluster.coordinators[0].url],
    actor: 'test',
    token: secrets.stranger,
  });
  const replicas = [{ id: 'server-1', url }];
  for (const name of ['other', 'spare'])
    await api.declareCluster({ params: { cluster: name }, body: { engine: 'builtin', replicas } });
  const joinAs = (replica: string, error: string | null) =>
    agent.joinReplica({
      params: { cluster: 'other', replica },
      body: {
        ...{ url, gremlinUrl: null, incarnation, version: null, error },
        watch: { connected: true, position: null, reconnects: 0 },
        capabilities: { provisions: true, coherentSchema: true, fencedDeletes: true },
      },
    });
  await joinAs('server-1', null);
  await joinAs('broken', 'It does not answer.');
  await agent.renewGateway({
    params: { cluster: 'other', gateway: 'gateway-1' },
    body: { url, watch: { connected: true, position: null, reconnects: 0 } },
  });
  await agent.adoptGraphs({
    params: { cluster: 'other' },
    body: { revision: 0, spaces: [], graphs: [{ space: 'DEFAULT', name: 'people', uid: adopted }] },
  });

  await cluster.addServer({ env: { GRAPHWARDEN_TOKEN: secrets.agent } });
  const search = { names: { on: 'vertices' as const, label: 'person', properties: ['name'] } };
  await api.createGraph({
    params: cluster.graph('people'),
    body: { template: 'social', schema: { search } },
  });
  await api.createGraph({ params: cluster.graph('doomed') });
  await api.createToken({ body: { name: 'doomed', role: 'viewer' } });
  return (await until('an alert is raised', async () => (await api.listAlerts({})).items[0])).id;
}

/** Where a route would otherwise take away what the others need. */
const AIMS: Record<string, object> = {
  createGraph: { name: undefined },
  dropGraph: { name: 'doomed' },
  forgetGateway: { cluster: 'other' },
};
const ON_SPARE = /^((declare|detach|attach|forget)Cluster|(drain|undrain|vacate|forget)Replica)$/;

function planFor(name: string, route: Route, alert: string) {
  const isAgents = route.role === 'agent';
  return {
    token: isAgents ? secrets.stranger : secrets.operator,
    waits: route.query !== undefined && 'timeout' in route.query.shape,
    params: {
      cluster: isAgents ? 'other' : ON_SPARE.test(name) ? 'spare' : 'local',
      ...{ space: 'DEFAULT', name: 'people', index: 'names', id: alert },
      ...{ replica: 'server-1', gateway: 'gateway-1' },
      ...AIMS[name],
    },
    body: { incarnation, graph: adopted, gateway: 'gateway-1', engine: 'builtin' },
    always:
      name in trialRoutes ? { cluster: 'local' } : name === 'revokeToken' ? { name: 'doomed' } : {},
  };
}

test.skipIf(!python3)(
  `generated calls get no 500, do not hang, and are answered as described (seed ${SEED})`,
  { timeout: EXAMPLES ? 0 : 600_000 },
  async ({ signal }) => {
    const python = await pythonWith('schemathesis', '4.32.5');
    const url = await startStandIn();
    const cluster = await startCluster({
      servers: 0,
      token: secrets.operator,
      coordinatorEnv: {
        GRAPHWARDEN_TOKENS: `olga:operator=${secrets.operator} parts:agent:local=${secrets.agent}
          strangers:agent:other=${secrets.stranger}`,
      },
    });
    onTestFinished(() => cluster.stop());
    const [coordinator] = cluster.coordinators;
    const alert = await furnish(cluster, url);

    const cwd = scratchFolder();
    const plan = {
      addresses: { url, gremlinUrl: url, agentUrl: url, dnsName: 'localhost' },
      routes: Object.fromEntries(
        Object.entries(routes).map(([name, route]) => [name, planFor(name, route, alert)]),
      ),
    };
    writeFileSync(join(cwd, 'plan.json'), JSON.stringify(plan));
    writeFileSync(join(cwd, 'schemathesis.toml'), SETTINGS);
    const args = [
      ...['run', `${coordinator.url}/api/v1/openapi.json`, '--seed', SEED],
      ...['--phases', EXAMPLES ? 'coverage,fuzzing' : 'fuzzing', '--max-examples', EXAMPLES ?? '6'],
      ...['--request-timeout', '30', '--max-redirects', '0', '--no-shrink', '--no-color'],
      ...['--generation-with-security-parameters', 'false', '--generation-database', 'none'],
      ...['--suppress-health-check', 'all', '--warnings', 'off', '--continue-on-failure'],
    ];
    const env = {
      PATH: process.env.PATH,
      SCHEMATHESIS_HOOKS: join(root, 'e2e/openapi-hooks.py'),
      PYTHONDONTWRITEBYTECODE: '1',
      PYTHONHASHSEED: '0',
    };
    const { failed, report } = await new Promise<{ failed: boolean; report: string }>((resolve) =>
      execFile(
        join(dirname(python), 'schemathesis'),
        args,
        { cwd, env, signal, maxBuffer: Infinity },
        (error, stdout, stderr) => resolve({ failed: error !== null, report: stdout + stderr }),
      ),
    );
    const faults = [coordinator, ...cluster.servers]
      .flatMap(({ output, crashes }) => [...output.split('\n'), ...crashes])
      .filter((line) => /"level":"(error|fatal)"|Node\.js v/.test(line));
    expect.soft(faults).toEqual([]);
    expect.soft(failed, report).toBe(false);

    const answers = readFileSync(join(cwd, 'answers.txt'), 'utf8');
    const unreached = Object.keys(routes).filter(
      (name) => !new RegExp(`^${name} (?!40[0134])`, 'm').test(answers),
    );
    if (EXAMPLES) console.log(report, 'Never reached:', unreached);
    // Six calls of a route may all be malformed, so a few routes may miss out.
    expect.soft(unreached.length, unreached.join()).toBeLessThan(Object.keys(routes).length / 5);

    const stored = await cluster.database.query(
      `SELECT url FROM replicas UNION SELECT "gremlinUrl" FROM replicas UNION SELECT url FROM gateways`,
    );
    const ours = [url, cluster.servers[0].url, null];
    expect(stored.filter((row) => !ours.includes(row.url))).toEqual([]);
  },
);
