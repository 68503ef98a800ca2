import { execFile, fork } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { root } from './scratch.ts';

/** A run of tests names its bundle. Benchmarks and campaigns have none. */
export const program = process.env.GRAPHWARDEN_TEST_PROGRAM ?? join(root, 'bin/graphwarden.js');

/** A test's processes are short-lived, so they collect little garbage, and none while idle. These count only at the start. */
const execArgv = process.env.GRAPHWARDEN_TEST_PROGRAM
  ? ['--no-memory-reducer', '--initial-old-space-size=128', '--single-threaded-gc']
  : [];

type Env = Record<string, string | undefined>;

/** The shell's database and certificates are not the test's, and reading extra certificates slows every start. */
export const environment = (env: Env) => ({
  ...process.env,
  DATABASE_URL: undefined,
  NODE_EXTRA_CA_CERTS: undefined,
  ...env,
});

/** A long-running `graphwarden` process. It is forked, so it ends when the test's process does. */
export class Part {
  url = '';
  metricsUrl = '';
  /** Everything that it has printed, over all its starts. */
  output = '';
  /** The end of its output, for each time that it ended unasked after it had started. */
  crashes: string[] = [];
  args: string[];
  env: Env;
  /** Another release's may take its place. */
  program = program;
  #child: ChildProcess | undefined;
  /** Not `killed`, which a freeze sets too. */
  readonly #askedToEnd = new WeakSet<ChildProcess>();

  constructor(args: (string | number)[], env: Env = {}) {
    this.args = args.map(String);
    this.env = env;
  }

  get pid() {
    return this.#child!.pid!;
  }

  get running() {
    return (
      this.#child !== undefined && this.#child.exitCode === null && this.#child.signalCode === null
    );
  }

  /** Starts it, or starts it again, and waits until it listens. */
  async start() {
    const child = (this.#child = fork(this.program, this.args, {
      env: environment(this.env),
      silent: true,
      execArgv,
    }));
    for (const stream of [child.stdout!, child.stderr!]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.output += text;
        if (process.env.GRAPHWARDEN_TEST_LOG) process.stderr.write(text);
      });
    }
    const [message] = await Promise.race([once(child, 'message'), once(child, 'close')]);
    if (!message?.url)
      throw new Error(`${this.args[0]} did not start: ${message?.startError ?? this.output}`);
    child.once('close', (code, signal) => {
      if (!this.#askedToEnd.has(child))
        this.crashes.push(
          `It ended with ${signal ?? `code ${code}`}.\n${this.output.slice(-1000)}`,
        );
    });
    this.url = message.url;
    this.metricsUrl = message.metricsUrl ?? message.url;
    return this;
  }

  stop() {
    return this.#end('SIGTERM');
  }

  kill() {
    return this.#end('SIGKILL');
  }

  freeze() {
    this.#child!.kill('SIGSTOP');
  }

  thaw() {
    this.#child!.kill('SIGCONT');
  }

  async #end(signal: NodeJS.Signals) {
    if (!this.running) return;
    const exited = once(this.#child!, 'exit');
    this.#askedToEnd.add(this.#child!);
    this.#child!.kill(signal);
    this.thaw();
    await exited;
  }
}

/** Runs a command to its end. */
export function runCli(args: (string | number)[], env: Env = {}, timeout = 100_000) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = { env: environment(env), timeout, maxBuffer: Infinity };
    const child = execFile(
      process.execPath,
      [...execArgv, program, ...args.map(String)],
      options,
      (_, stdout, stderr) => resolve({ code: child.exitCode ?? -1, stdout, stderr }),
    );
  });
}
