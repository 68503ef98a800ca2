// Three stand-in servers, of which one is slow, under requests that come at a fixed rate.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { processorMs } from '../processor.ts';
import { ms, percentile, report } from '../report.ts';
import { record, scaled } from '../results.ts';
import { READ, startBalancer, startLoneGateway } from './proxies.ts';
import type { Proxy } from './proxies.ts';

const DELAYS_MS = [2, 2, 50];
const SLOW_MS = Math.max(...DELAYS_MS);
/** At the first rate, a request is mostly alone, so a count of open ones says little. */
const RATES = { light: 100, busy: 2000 };
const ROUND_MS = 2000;
const ROUNDS = 8;
const TARGET = 0.5;

async function startServer(delayMs: number) {
  const server = createServer((_, response) => {
    setTimeout(() => response.end(String(delayMs)), delayMs);
  });
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}

async function timedRead(pool: Pool) {
  const began = performance.now();
  const { statusCode, body } = await pool.request({ method: 'GET', path: READ });
  const text = await body.text();
  if (statusCode !== 200) throw new Error(`A read was answered with ${statusCode}: ${text}`);
  return { ms: performance.now() - began, slow: Number(text) === SLOW_MS };
}

/** No request waits for an earlier one, which would hide the slow answers' share. */
async function oneRound(pool: Pool, perSecond: number) {
  const reads: ReturnType<typeof timedRead>[] = [];
  const began = performance.now();
  for (let elapsed = 0; elapsed < ROUND_MS; elapsed = performance.now() - began) {
    while (reads.length < (elapsed * perSecond) / 1000) reads.push(timedRead(pool));
    await sleep(1);
  }
  return Promise.all(reads);
}

async function compareAt(name: string, perSecond: number, proxies: Record<string, Proxy>) {
  const runs = Object.entries(proxies).map(([through, { url, pid }]) => {
    return {
      through,
      pid,
      pool: new Pool(url, { connections: 200 }),
      times: [] as number[],
      slow: 0,
      usedMs: 0,
    };
  });
  for (let round = -1; round < scaled(ROUNDS); round++) {
    for (const run of round % 2 ? runs.toReversed() : runs) {
      const before = processorMs(run.pid);
      const reads = await oneRound(run.pool, perSecond);
      if (round < 0) continue;
      run.usedMs += processorMs(run.pid) - before;
      run.times.push(...reads.map((read) => read.ms));
      run.slow += reads.filter(({ slow }) => slow).length;
    }
  }
  await Promise.all(runs.map(({ pool }) => pool.close()));

  const ratios = runs.map(({ times }) => percentile(times, 0.99) / percentile(runs[0].times, 0.99));
  const label = `p99 with one slow replica at ${perSecond} a second, against nginx's`;
  const id = `gateway.slow-${name}`;
  const verdict = record({ id, label, value: ratios.at(-1)!, target: TARGET, atMost: true });
  report(label, [
    ['through', 'to the slow one', 'median', 'p99', 'processor time', 'ratio', `target ${TARGET}`],
    ...runs.map(({ through, times, slow, usedMs }, place) => [
      through,
      `${((100 * slow) / times.length).toFixed(2)}%`,
      ms(percentile(times, 0.5)),
      ms(percentile(times, 0.99)),
      `${((usedMs * 1000) / times.length).toFixed(0)} µs`,
      ratios[place].toFixed(2),
      through === 'gateway' ? verdict : '',
    ]),
  ]);
}

export async function measureSlow() {
  const servers = await Promise.all(DELAYS_MS.map(startServer));
  const urls = servers.map(({ url }) => url);
  const proxies = {
    nginx: await startBalancer(urls),
    'nginx, least_conn': await startBalancer(urls, 'least_conn;'),
    gateway: await startLoneGateway(urls),
  };
  try {
    for (const [name, perSecond] of Object.entries(RATES))
      await compareAt(name, perSecond, proxies);
  } finally {
    await Promise.all([...Object.values(proxies), ...servers].map((one) => one.stop()));
  }
}
