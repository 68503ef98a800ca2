import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { http } from '../../e2e/support/http.ts';
import { findProgram } from '../../e2e/support/programs.ts';
import { scratchFolder } from '../../e2e/support/scratch.ts';
import { processorMs } from '../processor.ts';
import { report } from '../report.ts';
import { record, scaled } from '../results.ts';
import type { Figure } from '../results.ts';
import { inTurns, median } from '../turns.ts';
import type { Proxy } from './proxies.ts';

export interface Load {
  path: string;
  headers?: Record<string, string>;
  /** Sent as JSON, with POST. */
  body?: object;
  /** What the answer holds when the request has done its work. */
  expected: string;
  connections: number;
  /** Of one second for each proxy. */
  warmUpRounds: number;
  rounds: number;
}

export interface Throughput {
  perSecond: number;
  processorUs: number;
}

/** wrk's script. The credentials are in it, so that they are on no command line. */
function scriptFor({ headers, body }: Load) {
  const file = join(scratchFolder(), 'load.lua');
  const all = { ...headers, ...(body && { 'content-type': 'application/json' }) };
  const lines = [
    ...Object.entries(all).map(([name, value]) => `wrk.headers["${name}"] = [==[${value}]==]`),
    body ? `wrk.method = "POST"; wrk.body = [==[${JSON.stringify(body)}]==]` : '',
    `function done(run)
       local e = run.errors
       print(run.requests, run.duration, e.connect + e.read + e.write + e.status + e.timeout)
     end`,
  ];
  writeFileSync(file, lines.join('\n'));
  return file;
}

async function oneSecond({ url, pid }: Proxy, { path, connections }: Load, script: string) {
  const wrk = findProgram('wrk', []);
  if (!wrk) throw new Error('This benchmark needs wrk.');
  const before = processorMs(pid);
  const flags = ['-t1', `-c${connections}`, '-d1s', '-s', script];
  const { stdout } = await promisify(execFile)(wrk, [...flags, url + path]);
  const [requests, us, failures] = stdout.trim().split('\n').at(-1)!.split('\t').map(Number);
  if (failures !== 0) throw new Error(`Requests failed:\n${stdout}`);
  return { requests, us, processorMs: processorMs(pid) - before };
}

async function throughputOf(proxies: Proxy[], load: Load): Promise<Throughput[]> {
  for (const { url } of proxies) {
    const answer = await http(load.body ? 'POST' : 'GET', url + load.path, load.body, load.headers);
    const text = JSON.stringify(answer.body);
    if (answer.status !== 200 || !text.includes(load.expected))
      throw new Error(`${url}${load.path} answered ${answer.status}: ${text}`);
  }
  const script = scriptFor(load);
  const costs = proxies.map((): number[] => []);
  const rates = await inTurns(
    proxies.map((proxy, place) => async () => {
      const { requests, us, processorMs } = await oneSecond(proxy, load, script);
      costs[place].push((processorMs * 1000) / requests);
      return (requests * 1e6) / us;
    }),
    { warmUp: scaled(load.warmUpRounds), runs: scaled(load.rounds) },
  );
  return rates.map((perSecond, place) => ({
    perSecond,
    processorUs: median(costs[place].slice(-scaled(load.rounds))),
  }));
}

/** `others` are further proxies to show, which are held to no target. */
export async function compare(
  figure: Pick<Figure, 'id' | 'label' | 'target'>,
  { nginx, gateway, ...others }: { nginx: Proxy; gateway: Proxy } & Record<string, Proxy>,
  load: Load,
) {
  const names = ['nginx', 'gateway', ...Object.keys(others)];
  const results = await throughputOf([nginx, gateway, ...Object.values(others)], load);
  const ratios = results.map(({ perSecond }) => perSecond / results[0].perSecond);
  const verdict = record({ ...figure, value: ratios[1], atMost: false });
  report(`${figure.label}, ${load.connections} connections`, [
    [
      'through',
      'requests a second',
      'processor time a request',
      'ratio',
      `target ${figure.target}`,
    ],
    ...results.map(({ perSecond, processorUs }, place) => [
      names[place],
      perSecond.toFixed(0),
      `${processorUs.toFixed(0)} µs`,
      ratios[place].toFixed(2),
      place === 1 ? verdict : '',
    ]),
  ]);
}
