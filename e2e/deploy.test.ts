import { createHash } from 'node:crypto';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, fetch } from 'undici';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { version } from '../server/cli/version.ts';
import { containersOf, launchOf } from './deploy/pods.ts';
import { CHART, COMPOSE, hasConda, promtool, render, run, tool } from './deploy/tools.ts';
import { Part, runCli } from './support/part.ts';
import { hasPostgres, startPostgres } from './support/postgres.ts';
import { findProgram } from './support/programs.ts';
import { startReceiver } from './support/receivers.ts';
import { root, scratchFolder } from './support/scratch.ts';
import { startUp } from './support/up.ts';

const openssl = findProgram('openssl');
const RULES = join(CHART, 'files/prometheus-rules.yaml');
const read = (path: string) => parse(readFileSync(path, 'utf8'));
const secretOf = (key: string) => createHash('sha256').update(key).digest('hex');
/** The ports are fixed, so each stand-in for a pod has an address of its own, and each run its own network. */
const address = (host: number) => `127.77.${process.pid % 256}.${host}`;

const queries: string[] = read(join(CHART, 'files/grafana-dashboard.json')).panels.flatMap(
  ({ targets = [] }: any) => targets.map(({ expr }: any) => expr),
);

describe.skipIf(!promtool)('Prometheus', () => {
  test('fires each rule when it should, and not on a near miss', async () => {
    const cases = join(root, 'e2e/deploy/prometheus-rules.test.yaml');
    expect(await run(promtool!, ['test', 'rules', cases])).toContain('SUCCESS');
    for (const { alert } of read(RULES).groups[0].rules)
      expect(readFileSync(cases, 'utf8')).toContain(`alertname="${alert}"`);
  });

  test("parses the dashboard's queries, and Compose's settings", async () => {
    const file = join(scratchFolder(), 'panels.json');
    const rules = queries.map((query, place) => ({
      record: `panel_${place}`,
      expr: query.replaceAll('$__rate_interval', '1m'),
    }));
    writeFileSync(file, JSON.stringify({ groups: [{ name: 'panels', rules }] }));
    expect(await run(promtool!, ['check', 'rules', file])).toContain(`${queries.length} rules`);
    const check = ['check', 'config', '--syntax-only', join(COMPOSE, 'prometheus.yaml')];
    expect(await run(promtool!, check)).toContain('SUCCESS');
  });
});

describe.skipIf(!hasConda)('the chart', () => {
  beforeAll(() => tool('helm', ['version']), 600_000);

  test("passes Helm's linter, and has the package's version", async () => {
    for (const values of [[], ['-f', join(CHART, 'example-values.yaml')]])
      expect(await tool('helm', ['lint', '--strict', CHART, ...values])).toContain('0 chart(s) f');
    expect(read(join(CHART, 'Chart.yaml'))).toMatchObject({ version, appVersion: version });
  });

  test("touches the engine's pods only with headless Services, and holds no secret but its key", async () => {
    const objects = await render(['clusters.social.servers.masterSelector.role=master']);
    const foreign = objects.filter(
      ({ kind, spec }) =>
        kind === 'Service' && spec.selector['app.kubernetes.io/name'] !== 'graphwarden',
    );
    expect(foreign.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`).sort()).toEqual([
      'fraud/gw-graphwarden-fraud-servers',
      'ops/gw-graphwarden-social-master',
      'ops/gw-graphwarden-social-servers',
    ]);
    const args = containersOf(objects).flatMap((container) => container.args);
    for (const { metadata, spec } of foreign) {
      expect(spec).toMatchObject({ clusterIP: 'None', publishNotReadyAddresses: true });
      expect(args.join(' ')).toContain(`//${metadata.name}.${metadata.namespace}.svc.`);
    }
    expect(objects.filter(({ kind }) => kind === 'Secret')).toMatchObject([
      { type: 'kubernetes.io/tls' },
    ]);
  });

  test("sends tokens over TLS, and gives a sidecar its authority and pull secrets in the engine's namespace", async () => {
    const objects = await render([
      'clusters.fraud.agent.sidecar=true,image.pullSecrets[0].name=hub',
    ]);
    const args = containersOf(objects).flatMap((container) => container.args);
    expect([...new Set(args.filter((arg) => /^--(coordinator|master)=/.test(arg)))]).toEqual([
      '--coordinator=https://gw-graphwarden-coordinator.ops.svc.cluster.local:7400',
    ]);
    const patch = objects.find(({ data }) => data?.['patch.yaml']).data['patch.yaml'];
    expect(parse(patch).spec.template.spec).toMatchObject({
      imagePullSecrets: [{ name: 'hub' }],
      volumes: [{ configMap: { name: 'gw-graphwarden-ca' } }],
    });
    const authorities = objects.filter(({ metadata }) => metadata.name === 'gw-graphwarden-ca');
    expect(authorities.map(({ metadata }) => metadata.namespace).sort()).toEqual(['fraud', 'ops']);
    expect(JSON.stringify(await render(['tls.generate=false']))).not.toContain('graphwarden-ca');
  });

  test('takes a coordinator that has lost the database out of its Service, and keeps it running', async () => {
    const objects = await render();
    const [deployment, service] = ['Deployment', 'Service'].map((kind) =>
      objects.find((one) => one.kind === kind && one.metadata.name.endsWith('-coordinator')),
    );
    expect(deployment.spec.template.spec.containers).toMatchObject([
      {
        readinessProbe: { httpGet: { path: '/readyz' } },
        livenessProbe: { httpGet: { path: '/healthz' } },
      },
    ]);
    expect(service.spec).not.toHaveProperty('publishNotReadyAddresses');
  });

  test('gives each Service and budget the pods of one Deployment, under names that fit', async () => {
    const cluster = `clusters.a_${'b'.repeat(46)}`;
    const more = [`${cluster}.engine=janusgraph`, `${cluster}.servers.host=janus`];
    const objects = await render(more, 'r'.repeat(53));
    const of = (...kinds: string[]) => objects.filter(({ kind }) => kinds.includes(kind));
    const names = objects.map(
      ({ kind, metadata }) => `${metadata.namespace} ${kind} ${metadata.name}`,
    );
    expect(new Set(names).size).toBe(names.length);
    expect(names.filter((name) => !/ [a-z0-9-]{1,63}$/.test(name))).toEqual([]);
    expect(of('PodDisruptionBudget')).toHaveLength(6);
    for (const { metadata, spec } of of('Service', 'PodDisruptionBudget', 'Deployment')) {
      const wanted = Object.entries(spec.selector.matchLabels ?? spec.selector);
      const chosen = of('Deployment').filter((deployment) =>
        wanted.every(([label, value]) => deployment.spec.template.metadata.labels[label] === value),
      );
      expect(chosen.map((one) => one.metadata.name)).toEqual(spec.clusterIP ? [] : [metadata.name]);
    }
  });

  test.for([
    ['clusters.social.gateway.replica=3', 'replica'],
    ['database=postgresql://user:password@host', 'database'],
    ['clusters.social.servers.host=name', 'either selector'],
    ['clusters.fraud.servers.masterHost=one', 'has no master'],
    ['tls.ca.key=ca', 'needs tls.secretName'],
    ['clusters.social.shield.enabled=true', 'are for JanusGraph'],
    ['clusters.fraud.settings.markers=all', 'is for HugeGraph'],
    ['coordinator.publicUrl=', 'takes its host'],
  ])('refuses %s', async ([setting, words]) => {
    await expect(render([setting])).rejects.toThrow(words);
  });
});

describe.skipIf(!hasConda || !hasPostgres || !openssl)('the rendered commands', () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  const stops: (() => unknown)[] = [];
  beforeAll(async () => void (postgres = await startPostgres()));
  afterAll(async () => {
    await Promise.all(stops.map((stop) => stop()));
    await postgres.stop();
  });

  const bearer = (secret: string) => ({ authorization: `Bearer ${secret}` });

  test('of the chart start, pass their probes, and have each metric that rules and panels name', async () => {
    const folder = scratchFolder();
    const hosts: Record<string, string> = { social: address(2), fraud: address(3) };
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=${[1, 2, 3].map((host) => `IP:${address(host)}`)}`;
    const files = ['-keyout', join(folder, 'tls.key'), '-out', join(folder, 'tls.crt')];
    await run(openssl!, [...request.split(' '), ...files]);
    copyFileSync(join(folder, 'tls.crt'), join(folder, 'ca.crt'));
    const dispatcher = new Agent({ connect: { ca: readFileSync(join(folder, 'ca.crt')) } });
    // It stands for the engines, OpenSearch and Slack, whose answers do not matter here.
    const outside = await startReceiver();
    stops.push(outside.stop, () => dispatcher.destroy());

    const { port } = new URL(outside.url);
    const objects = await render([
      'tls.secretName=tls,tls.ca.key=ca,clusters.social.settings.observe=true',
      `clusters.social.servers.port=${port},clusters.social.servers.gremlinPort=${port}`,
      `clusters.fraud.servers.port=${port},clusters.fraud.opensearch.urls={${outside.url}}`,
      'clusters.fraud.agent.sidecar=true',
    ]);
    const secrets = { 'database-url': postgres.url, 'slack-url': outside.url };
    const node = {
      secret: (_: string, key: string) => secrets[key as keyof typeof secrets] ?? secretOf(key),
      podIp: '127.0.0.1',
      folderOf: ({ emptyDir }: any) => (emptyDir ? scratchFolder() : folder),
    };
    const pods = containersOf(objects).map((container) => {
      const { args, env } = launchOf(container, node);
      const host = hosts[container.cluster] ?? address(1);
      const local = args.map((arg) =>
        arg
          .replace('--host=0.0.0.0', `--host=${host}`)
          .replace('//gw-graphwarden-coordinator.ops.svc.cluster.local', `//${address(1)}`)
          .replace(/\/\/[\w.-]+\.svc\.cluster\.local/, '//localhost'),
      );
      return { container, host, args: local, env };
    });
    const lasting = pods.filter(({ args }) => args[0] !== 'cluster');
    expect(lasting.map(({ args }) => args[0]).sort()).toEqual(
      'agent agent coordinator gateway gateway indexer shield'.split(' '),
    );

    // As in Kubernetes, nothing waits for the coordinator to be there.
    const parts = lasting.map(({ args, env }) => new Part(args, env));
    stops.push(...parts.map((part) => () => part.kill()));
    const [declared] = await Promise.all([
      Promise.all(
        pods.filter((pod) => !lasting.includes(pod)).map(({ args, env }) => runCli(args, env)),
      ),
      ...parts.map((part) => part.start()),
    ]);
    expect(declared.map(({ stdout, stderr }) => stdout + stderr).sort()).toEqual([
      expect.stringContaining('fraud is declared, with observe=false'),
      expect.stringContaining('social is declared, with observe=true'),
    ]);

    let metrics = '';
    for (const { container, host, args } of lasting.filter((pod) => pod.container.ports)) {
      const { scheme, port } = container.livenessProbe.httpGet;
      const get = (path: string, headers = {}) =>
        fetch(`${scheme}://${host}:${port}${path}`, { dispatcher, headers });
      // An agent is ready only beside a real server.
      const probe = args[0] === 'agent' ? container.livenessProbe : container.readinessProbe;
      await expect.poll(async () => (await get(probe.httpGet.path)).status).toBe(200);
      expect((await get('/metrics')).status).toBe(401);
      metrics += await (await get('/metrics', bearer(secretOf('metrics-token')))).text();
    }
    const expressions = [...queries, ...read(RULES).groups[0].rules.map(({ expr }: any) => expr)];
    const named = expressions.join(' ').match(/\b(graphwarden|process)_\w+/g)!;
    const isServed = (name: string) =>
      metrics.includes(
        `# TYPE ${name.replace(/_bucket$/, ' histogram')}${name.endsWith('_bucket') ? '' : ' '}`,
      );
    expect(named.filter((name) => !isServed(name))).toEqual([]);
    await Promise.all(parts.map((part) => part.kill()));
  });

  test('of Compose start, need the token, and serve what Prometheus scrapes', async () => {
    const variables = Object.fromEntries(
      ['POSTGRES_PASSWORD', 'OPERATOR_TOKEN', 'METRICS_TOKEN'].map((key) => [key, secretOf(key)]),
    );
    const config = ['-f', join(COMPOSE, 'compose.yaml'), '--env-file', '/dev/null'];
    config.push('--profile', 'monitoring', 'config', '--format', 'json');
    await expect(tool('docker-compose', config)).rejects.toThrow('Set it in .env');
    const { services } = JSON.parse(await tool('docker-compose', config, variables));
    const { image, command, environment, volumes, ports } = services.graphwarden;
    expect(image).toBe(`graphwarden:${version}`);

    const host = address(4);
    const [name, ...flags] = command.map(
      (arg: string) => volumes.find(({ target }: any) => target === arg)?.source ?? arg,
    );
    expect(name).toBe('up');
    const up = await startUp([...flags, '--host', host, '--port', 7400, '--gateway-port', 7401], {
      env: { ...environment, DATABASE_URL: postgres.url, GRAPHWARDEN_DATA_DIR: scratchFolder() },
    });
    stops.push(up.stop);
    expect(up.addresses).toEqual(ports.map(({ target }: any) => `http://localhost:${target}`));

    const status = async (path: string, headers = {}) =>
      (await fetch(`http://${host}:${path}`, { headers })).status;
    const sample = '7401/graphspaces/DEFAULT/graphs/sample/graph/vertices';
    expect([await status('7400/api/v1/clusters'), await status(sample)]).toEqual([401, 401]);
    expect(await status(sample, bearer(variables.OPERATOR_TOKEN))).toBe(200);
    const [job] = read(join(COMPOSE, 'prometheus.yaml')).scrape_configs;
    for (const target of job.static_configs.flatMap(({ targets }: any) => targets)) {
      const path = `${target.split(':')[1]}/metrics`;
      expect(await status(path, bearer(variables.METRICS_TOKEN))).toBe(200);
    }
  });
});
