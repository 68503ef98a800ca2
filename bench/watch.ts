// From sending a write until each watcher has its event, beside etcd. Both commit with fsync.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'undici';
import { startCluster } from '../e2e/support/cluster.ts';
import { connect } from '../e2e/support/events.ts';
import { startPostgres } from '../e2e/support/postgres.ts';
import { etcdWriter, watchEtcd } from './etcd-client.ts';
import { startEtcd } from './etcd.ts';
import { ms, percentile, report } from './report.ts';
import { record, scaled } from './results.ts';

const TARGET = 1.5;
const WARM_UP = scaled(3000);
const WRITES: [watchers: number, writes: number][] = [
  [100, scaled(1000)],
  [1000, scaled(300)],
];
/** Every event holds this, and no heartbeat does. */
const MARK = 'watched';

const etcd = await startEtcd();
const cluster = await startCluster({
  database: await startPostgres({ durable: true }),
  servers: 0,
});
const writer = new Client(cluster.coordinators[0].url);
const etcdClient = etcdWriter(etcd.url, MARK);
await cluster.api.declareCluster({
  params: cluster.params,
  body: { engine: 'builtin', replicas: [{ id: MARK, url: 'http://127.0.0.1:1' }] },
});

let draining = false;
const systems = {
  graphwarden: {
    async write() {
      draining = !draining;
      const path = `/api/v1/clusters/local/replicas/${MARK}/drain`;
      const { statusCode, body } = await writer.request({
        method: draining ? 'POST' : 'DELETE',
        path,
      });
      await body.dump();
      if (statusCode !== 200) throw new Error(`The write was answered with ${statusCode}.`);
    },
    async watch(onData: (bytes: Buffer) => void) {
      const socket = connect(
        `${cluster.coordinators[0].url.replace('http', 'ws')}/api/v1/watch?snapshot=false&kinds=replica`,
      );
      await once(socket, 'message');
      socket.on('message', onData);
      return () => socket.terminate();
    },
  },
  etcd: {
    // About as large as the event above.
    write: () => etcdClient.put('x'.repeat(600)),
    watch: (onData: (bytes: Buffer) => void) => watchEtcd(etcd.url, MARK, onData),
  },
};

/** Opens watchers. Each `round` writes once, and adds how long each of them waited to `waits`. */
async function audience(system: (typeof systems)['etcd' | 'graphwarden'], size: number) {
  const waits: number[] = [];
  let pending = { began: 0, left: 0, done() {} };
  const hear = (bytes: Buffer) => {
    if (!bytes.includes(MARK)) return;
    waits.push(performance.now() - pending.began);
    if (--pending.left === 0) pending.done();
  };
  const closers: (() => void)[] = [];
  while (closers.length < size) closers.push(await system.watch(hear));
  return {
    waits,
    async round() {
      const heard = new Promise<void>(
        (done) => (pending = { began: performance.now(), left: size, done }),
      );
      await Promise.all([system.write(), heard]);
      await sleep(2);
    },
    close: () => closers.forEach((close) => close()),
  };
}

/** The systems take turns write by write, so that both meet the same noise. */
async function measure(watchers: number, writes: number) {
  const both = [
    await audience(systems.graphwarden, watchers),
    await audience(systems.etcd, watchers),
  ];
  for (let write = 0; write < writes; write++) for (const one of both) await one.round();
  for (const one of both) one.close();
  return both.map(({ waits }) => ({
    median: percentile(waits, 0.5),
    p99: percentile(waits, 0.99),
  }));
}

try {
  await measure(5, WARM_UP);
  const rows: (string | number)[][] = [
    [
      'watchers',
      'writes',
      'median',
      'p99',
      'etcd median',
      'etcd p99',
      'p99 ratio',
      `target ${TARGET}`,
    ],
  ];
  for (const [watchers, writes] of WRITES) {
    const [ours, theirs] = await measure(watchers, writes);
    const ratio = ours.p99 / theirs.p99;
    rows.push([
      watchers,
      writes,
      ...[ours.median, ours.p99, theirs.median, theirs.p99].map(ms),
      ratio.toFixed(2),
      record({
        id: `watch.${watchers}`,
        label: `From a write to ${watchers.toLocaleString('en')} watchers: p99 against etcd's`,
        value: ratio,
        target: TARGET,
        atMost: true,
      }),
    ]);
  }
  report(`From sending a write until a watcher has it, beside etcd ${etcd.version}`, rows);
} finally {
  etcdClient.close();
  await Promise.all([writer.close(), cluster.stop(), etcd.stop()]);
}
