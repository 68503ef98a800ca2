import cluster from 'node:cluster';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { AggregatorRegistry } from 'prom-client';
import type { Change } from '../../contract/event.ts';
import type { Traffic } from '../../contract/traffic.ts';
import { backoffMs } from '../../runtime/backoff.ts';
import { messageOf, StartError } from '../../runtime/errors.ts';
import type { Exposition } from '../../runtime/health.ts';
import { closeServer, listen } from '../../runtime/listen.ts';
import { aborted, pause } from '../../runtime/pause.ts';
import type { FollowedTasks } from '../changes/tasks.ts';
import type { FrontParts, FrontSettings } from '../front.ts';
import { registerPoolMetrics } from '../metrics/metrics.ts';
import { sumOf } from '../metrics/traffic.ts';
import type { Ended } from '../queries/recorder.ts';
import type { RequestBooks } from '../queries/reporter.ts';
import type { Samples } from './calls.ts';
import { WorkerProcess } from './process.ts';

const RESTART = { firstMs: 100, maxMs: 10_000 };
/** A worker that ran for this long was not crashing at its start. */
const STEADY_MS = 10_000;
/** A scrape goes without a worker that takes longer. */
const SAMPLES_MS = 3000;

/** Port 0 would give another port if all workers were ever started anew. */
async function freePort(host: string): Promise<number> {
  const server = createServer();
  await listen(server, { host, port: 0 });
  const { port } = server.address() as AddressInfo;
  await closeServer(server, 0);
  return port;
}

function labelled(samples: Samples, worker: number): Samples {
  return samples.map((metric) => ({
    ...metric,
    values: metric.values.map((one) => ({ ...one, labels: { ...one.labels, worker } })),
  }));
}

/** Says how the worker ended. It rejects when the fork fails, as it may when memory is short. */
async function lifeOf(
  fork: () => WorkerProcess,
): Promise<{ how: string; trouble: string | undefined }> {
  const worker = fork();
  const trouble = await worker.listening.then(() => undefined, messageOf);
  if (trouble) worker.kill('SIGKILL');
  return { how: await worker.ended, trouble };
}

/** Takes a `Front`'s place with several, each in a process of its own, which it keeps running. */
export class WorkerPool {
  readonly metrics: Exposition;
  readonly #parts: FrontParts;
  readonly #workers: WorkerProcess[] = [];
  /** What workers left as they stopped. */
  readonly #ended: Ended[] = [];
  #settings: FrontSettings;
  restarts = 0;

  constructor(settings: FrontSettings, parts: FrontParts) {
    this.#settings = settings;
    this.#parts = parts;
    this.metrics = { contentType: parts.metrics.contentType, metrics: () => this.#scrape() };
    registerPoolMetrics(parts.metrics, this);
  }

  get serving(): number {
    return this.#workers.filter(({ serving }) => serving).length;
  }

  async listen(): Promise<string> {
    const { host, port, workers } = this.#settings;
    this.#settings = { ...this.#settings, port: port || (await freePort(host)) };
    // Left to the system, a few workers would get most connections.
    cluster.schedulingPolicy = cluster.SCHED_RR;
    const all = Array.from({ length: workers }, (_, place) => this.#fork(place));
    try {
      const [url = ''] = await Promise.all(all.map(({ listening }) => listening));
      return url;
    } catch (error) {
      for (const worker of all) worker.kill('SIGKILL');
      throw new StartError(messageOf(error));
    }
  }

  follow(changes: readonly Change[] = []): void {
    for (const worker of this.#workers) worker.follow(changes);
  }

  /** Returns when every worker routes by the table as it was at the call, or has ended. */
  async traffic(): Promise<Traffic> {
    // The table's position also moves without a change.
    this.follow();
    return sumOf(await this.#fromAll(({ pipe }) => pipe.ask('traffic')));
  }

  /** Returns after the stop, when every worker has drained. */
  async run(): Promise<void> {
    const kept = this.#workers.map((worker, place) => this.#keep(worker, place));
    await aborted(this.#parts.stopping);
    for (const worker of this.#workers) worker.kill('SIGTERM');
    await Promise.all(kept);
  }

  readonly books: RequestBooks = {
    list: () => this.#fromAll(({ pipe }) => pipe.ask('listOpen')),
    takeEnded: async () => [
      ...(await this.#fromAll(({ pipe }) => pipe.ask('takeEnded'))),
      ...this.#ended.splice(0),
    ],
    stop: (order) => this.#fromAll(({ pipe }) => pipe.ask('stopRequest', order)),
  };

  /** A schema task is followed by the worker that began it, and its caller may read it at any. */
  readonly #allTasks: FollowedTasks = {
    follows: async (graph) =>
      (await this.#fromAll(({ pipe }) => pipe.ask('follows', graph))).includes(true),
    catchUp: async (graph) => void (await this.#fromAll(({ pipe }) => pipe.ask('catchUp', graph))),
  };

  #fork(place: number): WorkerProcess {
    const { mirror, log } = this.#parts;
    const its = log.child({ worker: place + 1 });
    const calls = { ...this.#allTasks, keepEnded: (ended: Ended) => void this.#ended.push(ended) };
    return (this.#workers[place] = new WorkerProcess(this.#settings, mirror, calls, its));
  }

  async #keep(first: WorkerProcess, place: number): Promise<void> {
    const { log, stopping } = this.#parts;
    for (let next = (): WorkerProcess => first, failures = 0; ; next = () => this.#fork(place)) {
      const began = performance.now();
      const end = await lifeOf(next).catch((error: unknown) => ({ trouble: messageOf(error) }));
      if (stopping.aborted) return;
      log.error({ worker: place + 1, ...end }, 'A worker ended, and is being started again.');
      failures = performance.now() - began > STEADY_MS ? 1 : failures + 1;
      await pause(backoffMs(RESTART, failures), stopping);
      if (stopping.aborted) return;
      this.restarts++;
    }
  }

  /** The answers of the workers that have loaded. One that fails is killed, and so counts for nothing. */
  async #fromAll<T>(ask: (worker: WorkerProcess, place: number) => Promise<T>): Promise<T[]> {
    const answers = this.#workers.map(async (worker, place) => {
      try {
        return worker.loaded ? [await ask(worker, place)] : [];
      } catch {
        worker.kill('SIGKILL');
        await worker.ended;
        return [];
      }
    });
    return (await Promise.all(answers)).flat();
  }

  /** Each worker's series stay its own: a sum would fall when one is replaced, and read as a reset. */
  async #scrape(): Promise<string> {
    const theirs = await this.#fromAll(async ({ pipe }, place) =>
      labelled(
        await Promise.race([pipe.ask('samples'), pause(SAMPLES_MS).then(() => [])]),
        place + 1,
      ),
    );
    const all = [await this.#parts.metrics.getMetricsAsJSON(), ...theirs];
    const merged = all.map((samples) =>
      samples.map((metric) => ({ ...metric, aggregator: 'sum' })),
    );
    return AggregatorRegistry.aggregate(merged).metrics();
  }
}
