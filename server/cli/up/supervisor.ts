import { fork } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { backoffMs } from '../../runtime/backoff.ts';
import { messageOf, StartError, UsageError } from '../../runtime/errors.ts';
import { jsonObject } from '../../runtime/json.ts';
import { writeLog } from '../../runtime/log.ts';
import { pause } from '../../runtime/pause.ts';
import { FAILURE_PREFIX } from '../run-part.ts';
import type { EndLog, PartMessage } from '../run-part.ts';
import { printable } from '../terminal.ts';

const PROGRAM = fileURLToPath(new URL('../../../bin/graphwarden.js', import.meta.url));
const RESTART = { firstMs: 250, maxMs: 10_000 };
/** A process that ran for this long was not crashing at its start. */
const STEADY_MS = 10_000;
/** Clients' requests pass through these. The other parts give up a little speed for memory. */
const FOR_SPEED = ['gateway', 'shield'];
export const STOP_MS = 6000;

export function say(who: string, words: string): void {
  writeLog(`${new Date().toTimeString().slice(0, 8)} ${who}: ${printable(words)}\n`);
}

/** For the end of `up` itself. */
export const upLog: EndLog = {
  info: (words) => say('up', words),
  error: ({ err }, words) => say('up', err === undefined ? words : `${words}: ${inspect(err)}`),
};

/** Shows a part's JSON log as lines for a person. A failure to start also comes as a message, and is shown then. */
function relay(name: string, line: string): void {
  if (line.startsWith(FAILURE_PREFIX)) return;
  const { msg, graph, err } = jsonObject(line) ?? { msg: line };
  const stack = (err as { stack?: string } | undefined)?.stack;
  say(name, [graph, msg, stack].filter((part) => typeof part === 'string').join(': '));
}

/** One part as a process of its own, started again whenever it dies. It exits by itself if `up` dies. */
export class Supervised {
  readonly #name: string;
  readonly #args: string[];
  readonly #env: NodeJS.ProcessEnv;
  readonly #stopping = new AbortController();
  #child: ChildProcess | undefined;

  constructor(name: string, args: (string | number)[], env: NodeJS.ProcessEnv) {
    this.#name = name;
    this.#args = args.map(String);
    this.#env = { GRAPHWARDEN_LOG_LEVEL: 'warn', ...process.env, ...env };
  }

  /** Gives its address. A failure of this first start is an error, and is not tried again. */
  async start(): Promise<string> {
    const message = await this.#launch();
    if ('startError' in message)
      throw new (message.usage ? UsageError : StartError)(message.startError);
    void this.#keepAlive();
    return message.url;
  }

  async stop(drainMs: number): Promise<void> {
    this.#stopping.abort();
    const child = this.#child;
    const force = setTimeout(() => {
      say(this.#name, 'did not stop in time, and is killed');
      child?.kill('SIGKILL');
    }, drainMs + STOP_MS);
    child?.kill('SIGTERM');
    await this.#exited();
    clearTimeout(force);
  }

  /** The fork itself may fail, as when memory is short. */
  #launch(): Promise<PartMessage> {
    return this.#fork().catch((error: unknown) => ({
      startError: `The ${this.#name} could not be started: ${messageOf(error)}`,
    }));
  }

  async #fork(): Promise<PartMessage> {
    // Detached, so that Ctrl-C reaches only `up`, which stops the parts in order.
    const child = fork(PROGRAM, this.#args, {
      env: this.#env,
      execArgv: FOR_SPEED.includes(this.#args[0] ?? '') ? [] : ['--optimize-for-size'],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      detached: true,
    });
    this.#child = child;
    if (child.stderr) {
      createInterface(child.stderr).on(
        'line',
        (line) => this.#stopping.signal.aborted || relay(this.#name, line),
      );
    }
    return Promise.race([
      once(child, 'message').then(([message]) => message as PartMessage),
      once(child, 'close').then(() => ({
        startError: `The ${this.#name} ended while it was starting.`,
      })),
    ]);
  }

  async #exited(): Promise<string> {
    const child = this.#child;
    if (child?.exitCode === null && child.signalCode === null) await once(child, 'exit');
    return child?.signalCode ?? `code ${child?.exitCode}`;
  }

  async #keepAlive(): Promise<void> {
    const { signal } = this.#stopping;
    for (let failures = 0; ;) {
      const began = performance.now();
      const how = await this.#exited();
      if (signal.aborted) return;
      failures = performance.now() - began > STEADY_MS ? 1 : failures + 1;
      say(this.#name, `ended (${how}), and is being started again`);
      await pause(backoffMs(RESTART, failures), signal);
      if (signal.aborted) return;
      const message = await this.#launch();
      if ('startError' in message && !signal.aborted) say(this.#name, message.startError);
    }
  }
}
