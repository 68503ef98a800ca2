import cluster from 'node:cluster';
import type { Change } from '../../contract/event.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import type { Log } from '../../runtime/log.ts';
import { bounds } from '../bounds.ts';
import type { FrontSettings } from '../front.ts';
import type { Table } from '../table/fence.ts';
import type { PrimaryCalls, WorkerCalls } from './calls.ts';
import { Pipe } from './pipe.ts';

const CHANGES_PER_MESSAGE = 500;
const LOOK_MS = 1000;

/** One worker's process, as the primary sees it. */
export class WorkerProcess {
  /** Gives the gateway's address, or rejects with the reason why the worker cannot listen. */
  readonly listening: Promise<string>;
  /** Says how it ended. */
  readonly ended: Promise<string>;
  readonly pipe: Pipe<WorkerCalls>;
  serving = false;
  readonly #worker = cluster.fork();
  readonly #mirror: Table;
  /** The state that it has been sent. Undefined until it has loaded. */
  #sent: ClusterState | undefined;

  constructor(
    settings: FrontSettings,
    mirror: Table,
    calls: Omit<PrimaryCalls, 'hello'>,
    log: Log,
  ) {
    this.#mirror = mirror;
    let loaded = (): void => {};
    const hello = (): void => {
      this.#send([]);
      loaded();
    };
    this.pipe = new Pipe(this.#worker, { ...calls, hello } satisfies PrimaryCalls);
    const watching = this.#watch(log);
    this.ended = new Promise((resolve) => {
      const end = (how: string): void => {
        clearInterval(watching);
        this.serving = false;
        this.pipe.close(`A worker ended (${how}).`);
        resolve(how);
      };
      this.#worker.on('exit', (code, signal) => end(signal ?? `code ${code}`));
      // Any other error is of a message to a worker that is ending.
      this.#worker.on('error', ({ message }) => this.#worker.process.pid ?? end(message));
    });
    this.listening = new Promise<string>((resolve, reject) => {
      loaded = () => resolve(this.pipe.ask('listen', settings));
      void this.ended.then((how) => reject(new Error(`A worker ended (${how}).`)));
    }).then((url) => {
      this.serving = !this.#worker.isDead();
      log.info({ pid: this.#worker.process.pid }, 'The worker is serving.');
      return url;
    });
  }

  /** Whether it has a table, by which it may be routing. */
  get loaded(): boolean {
    return this.#sent !== undefined;
  }

  follow(changes: readonly Change[]): void {
    if (this.loaded) this.#send(changes);
  }

  kill(signal: 'SIGTERM' | 'SIGKILL'): void {
    this.#worker.process.kill(signal);
  }

  #send(changes: readonly Change[]): void {
    const { state, health, assurance } = this.#mirror;
    const whole = this.#sent !== state;
    this.#sent = state;
    const all = whole ? [...state.snapshot()] : [];
    for (let at = 0; at < all.length; at += CHANGES_PER_MESSAGE)
      this.pipe.tell('draft', all.slice(at, at + CHANGES_PER_MESSAGE));
    this.pipe.tell('update', { changes: whole ? [] : changes, health, assurance, whole });
  }

  /** It bounds every call to the worker, and what waits in its pipe. Looks are counted, since the primary may have been the frozen one. */
  #watch(log: Log): NodeJS.Timeout {
    let silentMs = 0;
    const heard = (): void => void (silentMs = 0);
    return setInterval(() => {
      if (this.loaded) this.pipe.ask('ping').then(heard, heard);
      if ((silentMs += LOOK_MS) <= bounds.workerSilenceMs) return;
      log.error('A worker does not answer, and is being killed.');
      this.kill('SIGKILL');
    }, LOOK_MS);
  }
}
