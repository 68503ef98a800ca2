import { EventEmitter, once } from 'node:events';
import { connect, createServer } from 'node:net';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'undici';
import { until } from '../../e2e/support/until.ts';
import { bulkLines } from '../../server/search/opensearch/bulk.ts';
import { ms, percentile, report } from '../report.ts';
import { record } from '../results.ts';
import type { Stage } from './stage.ts';

const TARGETS = { hung: 1.1, light: 5 };
const TURNS = 5;
const [title, body] = ['a plain title', 'twenty words of text '.repeat(5)];

/** Adds vertices to a new graph, one at a time. */
async function writerOf(stage: Stage) {
  const { name, index } = await stage.createGraph();
  const client = new Client(stage.server.url);
  let stock = 0;
  return {
    index,
    async write() {
      const answer = await client.request({
        method: 'POST',
        path: `/graphspaces/DEFAULT/graphs/${name}/graph/vertices`,
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({
          label: 'item',
          id: `i${++stock}`,
          properties: { title, body, stock },
        }),
      });
      await answer.body.dump();
      if (answer.statusCode !== 201) throw new Error(`A write got ${answer.statusCode}.`);
    },
    drained: () =>
      until('the backlog is empty', async () => {
        const waiting = 'SELECT FROM index_work WHERE index = $1 AND state < 2 LIMIT 1';
        return !(await stage.sql.query(waiting, [index.id])).length;
      }),
    close: () => client.close(),
  };
}

async function timed(call: () => Promise<unknown>) {
  const began = performance.now();
  await call();
  return performance.now() - began;
}

function row(
  name: string,
  times: number[],
  judged?: { id: string; label: string; against: number[]; target: number },
) {
  const cells = [name, ...[0.5, 0.99].map((share) => ms(percentile(times, share)))];
  if (!judged) return [...cells, '', ''];
  const { id, label, against, target } = judged;
  const value = percentile(times, 0.99) / percentile(against, 0.99);
  return [...cells, value.toFixed(2), record({ id, label, value, target, atMost: true })];
}

/** Healthy and hung take turns, so that both meet the same noise. A hung OpenSearch is a stopped process. */
export async function measureHungCommits(stage: Stage, writes: number) {
  const writer = await writerOf(stage);
  async function turn(count: number) {
    const times = [];
    for (; times.length < count; await sleep(2)) times.push(await timed(writer.write));
    return times;
  }
  await turn(writes);
  const [healthy, hung]: number[][] = [[], []];
  for (let round = 0; round < TURNS; round++) {
    await writer.drained();
    healthy.push(...(await turn(writes / TURNS)));
    process.kill(stage.node.pid()!, 'SIGSTOP');
    hung.push(...(await turn(writes / TURNS)));
    process.kill(stage.node.pid()!, 'SIGCONT');
  }
  await writer.drained();
  await writer.close();
  report(`A deferred write, over ${writes} each`, [
    ['index', 'median', 'p99', 'p99 ratio', `target ${TARGETS.hung}`],
    row('healthy', healthy),
    row('hung', hung, {
      id: 'indexing.hung',
      label: 'A deferred write while the index hangs: p99 against a healthy index',
      against: healthy,
      target: TARGETS.hung,
    }),
  ]);
}

/** A relay to OpenSearch that tells when the results of a bulk pass. */
async function startTap(port: number) {
  const bulks = new EventEmitter();
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: '127.0.0.1', noDelay: true });
    upstream.on(
      'data',
      (data) => data.includes('"items"') && bulks.emit('done', performance.now()),
    );
    client.pipe(upstream).pipe(client);
    for (const socket of [client, upstream]) socket.on('error', () => client.destroy()).unref();
  }).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, bulks };
}

/** The commit lies between a write's sending and its answer, so the time is given from both. */
export async function measureLightLoad(stage: Stage, writes: number) {
  const tap = await startTap(Number(new URL(stage.node.url).port));
  await stage.indexer.stop();
  stage.indexer.env.GRAPHWARDEN_OPENSEARCH_URL = tap.url;
  await stage.indexer.start();
  const writer = await writerOf(stage);
  const [fromSending, fromAnswer, plain]: number[][] = [[], [], []];
  const warmUp = Math.ceil(writes / 4);
  for (let count = 0; count < warmUp + writes; count++) {
    const acknowledged = once(tap.bulks, 'done');
    const sentAt = performance.now();
    await writer.write();
    const answeredAt = performance.now();
    const [doneAt] = await acknowledged;
    await sleep(8);
    const lines = bulkLines({ id: `p${count}`, version: 1, document: [[title], [body], [count]] });
    const plainMs = await timed(() => stage.plainBulk(writer.index.id, lines));
    await sleep(4);
    if (count < warmUp) continue;
    fromSending.push(doneAt - sentAt);
    fromAnswer.push(doneAt - answeredAt);
    plain.push(plainMs);
  }
  await writer.close();
  report(`Until OpenSearch acknowledges a document, one at a time, over ${writes} each`, [
    ['from', 'median', 'p99', 'p99 ratio', `target ${TARGETS.light}`],
    row('sending a plain one-document _bulk', plain),
    row("a deferred write's answer", fromAnswer, {
      id: 'indexing.from-answer',
      label: "From a write's answer to the index: p99 against a plain _bulk",
      against: plain,
      target: TARGETS.light,
    }),
    row('sending that write', fromSending, {
      id: 'indexing.from-sending',
      label: 'From sending a write to the index: p99 against a plain _bulk',
      against: plain,
      target: TARGETS.light,
    }),
  ]);
}
