import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { removeFolder, root, scratchFolder } from '../../../e2e/support/scratch.ts';
import { FileError } from '../../contract/files/file-error.ts';
import { UserFile } from '../files/user-file.ts';
import { partsOf } from '../up/parts.ts';
import type { UpPlan } from '../up/plan.ts';
import { configJsonSchema } from './form.ts';
import { planOfFile } from './plan.ts';
import type { PlanOptions } from './plan.ts';

const folder = scratchFolder();
afterAll(() => removeFolder(folder));

const plan = (content: string | object, options: PlanOptions = {}) => {
  const text = typeof content === 'string' ? content : stringify(content);
  return planOfFile(new UserFile(join(folder, 'f'), Buffer.from(text)), { env: {}, ...options });
};

function mistakes(content: string | object, options?: PlanOptions) {
  try {
    plan(content, options);
  } catch (error) {
    if (error instanceof FileError) return error.lines.map((line) => line.slice(folder.length + 3));
    throw error;
  }
  return [];
}

const SITE = { coordinatorUrl: 'http://c', dataDir: 'd', embeddedDatabase: false, token: {} };
const partsIn = ({ clusters }: UpPlan) =>
  clusters.flatMap((cluster) =>
    partsOf(cluster, SITE).map((part) => ({ ...part, name: `${cluster.name} ${part.name}` })),
  );

const ONE = 'clusters:\n  a:\n    engine: hugegraph\n    servers: [http://a:8080]\n';
const TWO = `${ONE}    gateway: {port: 7401}\n  b:\n    engine: builtin\n`;

test('the schema for editors is current; `npx vitest run -u server/cli/config` renews it', async () => {
  await expect(`${configJsonSchema()}\n`).toMatchFileSnapshot(join(root, 'config.schema.json'));
});

test("the example's secrets reach only the parts that need them, and no command line", () => {
  writeFileSync(join(folder, 'fraud'), '\uFEFFsecret fraud\r\n');
  const text = readFileSync(join(root, 'deploy/graphwarden.example.yaml'), 'utf8');
  const env = {
    DATABASE_URL: 'postgresql://u:secret@db/x',
    SLACK_WEBHOOK_URL: 'https://hooks.example.com/secret',
    SOCIAL_PASSWORD: 'secret social',
    FRAUD_SEARCH_PASSWORD: 'secret search',
    GRAPHWARDEN_ENGINE_PASSWORD: 'secret of another',
  };
  const made = plan(text.replace('/run/secrets/fraud-password', 'fraud'), { env });
  const parts = partsIn(made);
  const secretsOf = (own: object) =>
    Object.values({ ...env, ...made.env, ...own }).filter((value) => value?.includes('secret'));
  expect(Object.fromEntries(parts.map(({ name, env }) => [name, secretsOf(env)]))).toEqual({
    'social gateway': [],
    'social agent of hugegraph-1.example.com:8080': ['secret social'],
    'social agent of hugegraph-2.example.com:8080': ['secret social'],
    'fraud gateway': [],
    'fraud agent of dns+http://janusgraph.example.com:8182': ['secret fraud'],
    'fraud indexer': ['secret fraud', 'secret search'],
    'fraud shield': ['secret search'],
    'scratch gateway': [],
    'scratch indexer': [],
    'scratch server-1': [],
    'scratch server-2': [],
    'scratch server-3': [],
  });
  expect(made.databaseUrl).toBe(env.DATABASE_URL);
  expect(made.coordinator.env).toEqual({
    GRAPHWARDEN_ALERTMANAGER_URL: 'http://alertmanager.example.com:9093',
    GRAPHWARDEN_SLACK_URL: env.SLACK_WEBHOOK_URL,
  });
  expect([made.coordinator, ...parts].flatMap(({ args }) => args).join(' ')).not.toMatch('secret');
  expect(parts[3].args.join(' ')).toContain('--hold 10s');
  expect(parts.slice(3, 7).map(({ ports }) => Object.values(ports))).toEqual([
    [7411, 9420],
    [9421],
    [9422],
    [7414, 9423],
  ]);
});

test('a flag wins over the file, the file over a variable, and a variable over the default', () => {
  const env = { GRAPHWARDEN_DATA_DIR: '/variable', GRAPHWARDEN_PUBLIC_URL: 'http://variable' };
  const text = `dataDir: state\ncoordinator: {port: 1, lease: 1.5m}\nlisten: {host: localhost}\n${ONE}`;
  const made = plan(text, { env, given: { port: 2 } });
  expect(made).toMatchObject({
    dataDir: join(folder, 'state'),
    listen: { host: '127.0.0.1' },
    coordinator: { port: 2 },
    clusters: [{ gatewayPort: 7401 }],
  });
  expect(made.coordinator.args.join(' ')).toMatch(
    /--lease 90s --keep-events 500000 .*--public-url http:\/\/variable/,
  );
});

test('flags choose a cluster, observe all, and number the gateways', () => {
  const ports = (gatewayPort: number) =>
    plan(TWO, { given: { gatewayPort } }).clusters.map((cluster) => cluster.gatewayPort);
  expect([ports(0), ports(8000)]).toEqual([
    [0, 0],
    [8000, 8001],
  ]);
  expect(plan(TWO, { given: { cluster: 'a', observe: true } }).clusters).toMatchObject([
    { name: 'a', settings: { observe: true } },
  ]);
  expect(mistakes(TWO, { given: { observe: true, gatewayPort: 0 } })).toEqual([
    '6:3: clusters.b: is built in, and --observe is for existing clusters',
  ]);
  expect(mistakes(TWO, { given: { cluster: 'c' } })).toEqual([
    '1:1: clusters: has no c, which --cluster names. It has a, b',
  ]);
});

test('a gateway gets the time to stop that it was given', () => {
  const drainMs = (text: string) => plan(text).clusters[0].drainMs;
  expect([drainMs(ONE), drainMs(`${ONE}    gateway: {stopDelay: 5s, stopGrace: 1m}`)]).toEqual([
    10_000, 65_000,
  ]);
});

test('a gateway and a shield get time for their open requests, and no other part does', () => {
  const text = readFileSync(join(root, 'deploy/graphwarden.example.yaml'), 'utf8');
  const parts = partsIn(plan(text, { given: { cluster: 'fraud' }, secrets: false }));
  expect(parts.flatMap(({ name, drainMs }) => (drainMs ? [[name, drainMs]] : []))).toEqual([
    ['fraud gateway', 10_000],
    ['fraud shield', 8000],
  ]);
});

test('values read as the type that is wanted', () => {
  const loose = `${ONE.replace('hugegraph', 'HugeGraph')}    observe: Yes\n    routing: PINNED\n    metricsPort: "90"\n    username: 007\n    gateway:\n`;
  const exact = `${ONE}    observe: true\n    routing: pinned\n    metricsPort: 90\n    username: "007"\n`;
  const password = '    password: {env: P}\n';
  const options = { env: { P: 'p' } };
  expect(plan(loose + password, options)).toEqual(plan(exact + password, options));
});

test.for<[string, ...string[]]>([
  ['', '1:1: clusters: is missing'],
  ['clusters:', '1:1: clusters: must name at least one cluster'],
  [
    ONE.replace('hugegraph', 'neo4j'),
    '3:5: clusters.a.engine: must be one of builtin, hugegraph, janusgraph',
  ],
  [
    `${ONE}    route_to_unknown: true\n    shield: {port: 1}\ncoordinator: {lease: 1s}`,
    '5:5: clusters.a.route_to_unknown: is not a known key. Did you mean routeToUnknown?',
    '6:5: clusters.a.shield: does not apply to the engine hugegraph',
    '7:15: coordinator.lease: must be at least 3s',
  ],
  [
    `${ONE.replace('hugegraph', 'janusgraph')}    gremlinPort: 1\n    markers: all`,
    '5:5: clusters.a.gremlinPort: does not apply to the engine janusgraph',
    '6:5: clusters.a.markers: does not apply to the engine janusgraph',
  ],
  [
    `${ONE}    dnsServers: [127.0.0.1]\n    username: me`,
    '5:5: clusters.a.dnsServers: needs a server that begins with dns+',
    '6:5: clusters.a.username: needs a password',
  ],
  [
    `${ONE}    username: null\ndataDir: ~`,
    '5:5: clusters.a.username: is empty, and must be text',
    '6:1: dataDir: is empty, and must be text',
  ],
  [
    '{"listen": {"allowHosts": [null]}, "clusters": {"a": {"engine": "builtin"}}}',
    '1:28: listen.allowHosts[0]: is empty, and must be text',
  ],
  [TWO, '6:3: clusters.b.gateway.port: is missing: each of several clusters needs its own'],
  [
    `${TWO}    gateway: {port: 7401}`,
    '8:15: clusters.b.gateway.port: gives port 7401 to both the gateway of a and the gateway of b',
  ],
  [
    `${ONE}    metricsPort: 7399`,
    '5:5: clusters.a.metricsPort: gives port 7400 to both the coordinator and the metrics of the agent of a:8080',
  ],
  [
    `${ONE.replace(']', ', http://a:8080/, http://a:8081]')}    master: http://b:1\n    gremlinPort: 8183`,
    '4:30: clusters.a.servers[1]: is listed twice',
    '4:46: clusters.a.servers[2]: shares a host with another, so needs a gremlinPort of its own',
    '5:5: clusters.a.master: is not among the servers',
  ],
  [
    `${ONE}    password: {env: A_PASSWORD}\ndatabase: {file: none}`,
    '5:5: clusters.a.password: the variable A_PASSWORD is not set',
    '6:1: database: its file cannot be read: no such file or directory',
  ],
  [
    'clusters:\n  a:\n    engine: builtin\n    opensearch: {urls: [search]}',
    '4:18: clusters.a.opensearch.urls: must be an address such as https://search.example:9200',
  ],
])('says what is wrong with %j', ([text, ...lines]) => {
  expect(mistakes(text)).toEqual(lines);
});

test.for([
  ...[
    'hunter2',
    '{hunter2}',
    '{env: hunter2}',
    '{file: hunter2}',
    '*hunter2',
    '!hunter2',
    '|hunter2',
    '"\\Uhunter2"',
    '"a" hunter2',
  ].map((value) => `${ONE}    password: ${value}`),
  ONE.replace('//a', '//u:hunter2@a'),
  `${ONE}database: {env: WRONG}`,
  `${ONE}alerts: {slack: [{env: WRONG}]}`,
  `${ONE}alerts: {slack: [https://h/hunter2]}`,
  `${ONE}alerts: {alertmanager: ["http://u:hunter2@h"]}`,
  '{"database": hunter2}',
  'clusters: {a: {engine: builtin, opensearch: {urls: ["http://u:hunter2@h"]}}}',
])('a secret in the wrong place is refused and not repeated: %j', (text) => {
  const lines = mistakes(text, { env: { WRONG: 'hunter2' } });
  expect(lines).not.toEqual([]);
  expect(lines.join('\n')).not.toContain('hunter2');
});

test('a check can do without the secrets', () => {
  expect(mistakes(`${ONE}    password: {file: none}`, { secrets: false })).toEqual([]);
});
