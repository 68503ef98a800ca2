import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { request } from 'node:http';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { startGroup } from '../server/agent/group.ts';
import { rosterOf } from '../server/cli/dns/roster.ts';
import { EngineError } from '../server/engines/engine.ts';
import type { Admin, ServerSettings } from '../server/engines/engine.ts';
import { createLog } from '../server/runtime/log.ts';
import { listAlerts } from './support/alerts.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { startDns } from './support/dns.ts';
import { blocksOf } from './support/guide.ts';
import { http } from './support/http.ts';
import { runCli } from './support/part.ts';
import { until } from './support/until.ts';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({ servers: 1, gateways: 1 });
  await cluster.api.createGraph({ params: cluster.graph('shop'), body: { template: 'social' } });
});
afterAll(() => cluster?.stop());

const cli = (...args: string[]) => runCli(args, { GRAPHWARDEN_URL: cluster.coordinators[0].url });
const replica = (id: string, name = 'local') =>
  cluster.api.getReplica({ params: { cluster: name, replica: id } });

/** The preStop hook of docs/deploy.md, as a shell runs it. */
async function runDocumentedHook() {
  const { text: yaml } = blocksOf('docs/deploy.md').find(({ text }) => text.includes('preStop'))!;
  const [shell, flag, script] = parse(yaml).containers[0].lifecycle.preStop.exec.command;
  const here = script
    .replace('https://graphwarden-coordinator:7400', cluster.coordinators[0].url)
    .replace('/fraud/', '/local/');
  const env = { PATH: process.env.PATH, POD_IP: '127.0.0.1', GRAPHWARDEN_TOKEN: '' };
  return JSON.parse((await promisify(execFile)(shell, [flag, here], { env })).stdout);
}

test('a drain by address waits for what is open, and ends with the restart unless it was to last', async () => {
  const [server] = cluster.servers;
  const vacate = (timeout: string) =>
    http(
      'POST',
      `${cluster.coordinators[0].url}/api/v1/clusters/local/replicas/127.0.0.1/vacate?timeout=${timeout}`,
    );
  // The server cannot answer, so the request stays open on it.
  server.freeze();
  const status = new Promise((resolve, reject) => {
    const url = `${cluster.gateways[0].url}/graphspaces/DEFAULT/graphs/shop/graph/vertices`;
    request(url, (answer) => resolve(answer.resume().statusCode))
      .on('error', reject)
      .end();
  });
  await until('the gateway has it open', async () => {
    const { items } = await cluster.api.listGateways({ params: cluster.params });
    return items[0].vitals?.traffic?.replicas[0].open;
  });
  await until('the wait names it', async () => {
    const { status, body } = await vacate('200ms');
    return status === 504 && body.detail.includes('gateway-1 has 1 open on it');
  });
  server.thaw();
  expect(await runDocumentedHook()).toEqual({ id: 'server-1', returns: true });
  expect(await status).toBe(200);

  await server.kill();
  await server.start();
  await cluster.untilReplica('server-1', 'live');

  expect(await cli('replica', 'drain', server.url, '--wait', '--keep')).toMatchObject({
    code: 0,
    stdout: 'No gateway uses server-1. It is drained until that is undone.\n',
  });
  await server.stop();
  await server.start();
  await cluster.untilReplica('server-1', 'draining');
  await cluster.api.undrainReplica({ params: { ...cluster.params, replica: 'server-1' } });
});

test('one agent process follows a name as its servers come and go', async () => {
  const dns = await startDns({
    'all.test': ['127.0.0.11', '127.0.0.12'],
    'master.test': ['127.0.0.11'],
  });
  /** The run of the server at each address that has one. */
  const runs: Record<string, string | undefined> = { 11: 'a', 12: 'b' };
  const settings: Record<string, ServerSettings> = {};
  const adminOf = (server: ServerSettings) => {
    const last = new URL(server.url).hostname.split('.')[3];
    settings[last] = server;
    return {
      async describe() {
        if (!runs[last]) throw new EngineError('unavailable', 'It does not answer.');
        const capabilities = {
          provisions: server.master,
          coherentSchema: true,
          fencedDeletes: true,
        };
        return { version: '1', bootId: runs[last], capabilities };
      },
      list: async () => ({ spaces: [], graphs: [] }),
      diagnose: async () => [],
    } as unknown as Admin;
  };
  const log = createLog('test').child({}, { level: 'silent' });
  const flags = {
    ...{ engine: 'hugegraph', username: 'admin', gremlinPort: [8182], dnsServer: [dns.address] },
    ...{ server: ['dns+http://all.test:8080'], master: 'http://master.test:8080' },
  };
  function runGroup() {
    const stop = new AbortController();
    const coordinators = [cluster.coordinators[0].url];
    const options = { coordinators, cluster: 'found', engine: 'hugegraph', adminOf, log };
    const group = startGroup(
      { ...options, roster: rosterOf(flags, adminOf, log), duty: () => true },
      stop.signal,
    );
    return () => (stop.abort(), group.stopped);
  }
  const states = async () => {
    const { items } = await cluster.api
      .listReplicas({ params: { cluster: 'found' } })
      .catch(() => ({ items: [] }));
    return items.map(({ id, state, planned, capabilities }) =>
      [/(\d+):/.exec(id)![1], state, planned, capabilities?.provisions && 'master']
        .filter(Boolean)
        .join(' '),
    );
  };
  const vacate = (last: number) =>
    cluster.api.vacateReplica({ params: { cluster: 'found', replica: `127.0.0.${last}` } });
  const alerts = async () =>
    (await listAlerts(cluster)).filter((alert) => alert.cluster === 'found');

  let stopGroup = runGroup();
  try {
    await expect.poll(states).toEqual(['11 live master', '12 live']);
    expect(await replica('127.0.0.12:8080', 'found')).toMatchObject({
      gremlinUrl: 'http://127.0.0.12:8182',
      dnsName: 'all.test',
    });

    await vacate(12);
    runs[12] = undefined;
    await expect.poll(states).toEqual(['11 live master', '12 lost restart']);
    for (const answer of ['fails', []] as const) {
      dns.names['all.test'] = answer === 'fails' ? answer : [];
      const asked = dns.asked['all.test'];
      await until(
        'it is looked up twice',
        () => dns.asked['all.test'] > asked + (answer === 'fails' ? 2 : 1),
      );
      expect(await states()).toEqual(['11 live master', '12 lost restart']);
    }

    dns.names['all.test'] = ['127.0.0.11', '127.0.0.13'];
    await expect.poll(states).toEqual(['11 live master', '13 lost start']);

    // The address that was forgotten is used again, by the new master.
    await vacate(11);
    Object.assign(runs, { 11: undefined, 12: 'c', 13: 'd' });
    Object.assign(dns.names, {
      'all.test': ['127.0.0.12', '127.0.0.13'],
      'master.test': ['127.0.0.12'],
    });
    await expect.poll(states).toEqual(['12 live master', '13 live']);
    expect(settings[13].peers).toMatchObject([{ url: 'http://127.0.0.12:8080', master: true }]);

    await stopGroup();
    expect(await states()).toEqual(['12 lost handover master', '13 lost handover']);
    stopGroup = runGroup();
    await expect.poll(states).toEqual(['12 live master', '13 live']);
    expect(await alerts()).toEqual([]);

    // A stranger takes the address of one that left without a drain.
    dns.names['all.test'] = ['127.0.0.12'];
    await until('it has left', () => settings[12].peers?.length === 0);
    runs[13] = randomUUID();
    await expect.poll(states).toEqual(['12 live master']);
    expect(await alerts()).toEqual([]);
  } finally {
    await stopGroup();
    await dns.stop();
  }
});

test('a replica that does not come back is an alert, and history goes when its time is up', async () => {
  const leaver = await cluster.addServer();
  await cluster.untilReplica('server-2', 'live');
  await leaver.stop();
  expect(await replica('server-2')).toMatchObject({ state: 'lost', planned: 'restart' });
  const sample = (age: string) => `(gen_random_uuid(), now() - interval '${age}', 1, 1, 1, 1)`;
  await cluster.database.query(
    `INSERT INTO index_samples (index, at, backlog, "oldestMs", "inRate", "outRate")
     VALUES ${sample('30 minutes')}, ${sample('1 minute')}`,
  );
  const [{ head }] = await cluster.database.query('SELECT revision::int AS head FROM head');
  await cluster.database.query("UPDATE events SET at = at - interval '2 days' WHERE revision <= 5");

  const [{ recent }] = await cluster.database.query(
    `WITH buried AS (
       INSERT INTO data_graphs (uid, cluster, space, "droppedAt")
       SELECT gen_random_uuid(), 'local', 'DEFAULT', now() - age
       FROM unnest('{30 minutes, 1 minute}'::interval[]) AS age RETURNING *)
     SELECT uid AS recent FROM buried ORDER BY "droppedAt" DESC LIMIT 1`,
  );

  const retention = [
    '--drop-retention',
    '10m',
    '--event-retention',
    '1d',
    '--sample-retention',
    '10m',
    '--alert-retention',
    '3s',
  ];
  await cluster.addCoordinator({ flags: ['--restart-grace', '1s', '--lease', '3s', ...retention] });
  const alert = await until('it is overdue', async () =>
    (await listAlerts(cluster, 'open')).find(({ replica }) => replica === 'server-2'),
  );
  await cluster.api.forgetReplica({ params: { ...cluster.params, replica: 'server-2' } });
  await until(
    'its alert is gone',
    async () => !(await listAlerts(cluster)).some(({ id }) => id === alert.id),
  );
  expect(
    await cluster.database.query(
      `SELECT min(revision)::int AS first, count(*) FILTER (WHERE revision <= ${head})::int AS kept,
              (SELECT count(*)::int FROM index_samples) AS samples FROM events`,
    ),
  ).toEqual([{ first: 6, kept: head - 5, samples: 1 }]);
  expect(await cluster.database.query('SELECT uid FROM data_graphs WHERE name IS NULL')).toEqual([
    { uid: recent },
  ]);

  // The newest event stays whatever its age, as watches resume from it.
  await cluster.database.query("UPDATE events SET at = at - interval '2 days'");
  await until('the old events are gone', async () => {
    const [{ first }] = await cluster.database.query(
      'SELECT min(revision)::int AS first FROM events',
    );
    return first > head;
  });
  expect((await http('PUT', cluster.graphUrl('later'))).status).toBe(201);
});
