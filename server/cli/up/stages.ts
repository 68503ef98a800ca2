import { timing } from '../../contract/limits.ts';
import type { Args, Env } from './plan.ts';
import { STOP_MS, Supervised } from './supervisor.ts';

/** In the order of stopping: each still has what it depends on while it finishes its work. */
const STAGES = ['gateways', 'members', 'coordinator', 'database'] as const;

export interface Launch {
  name: string;
  stage: (typeof STAGES)[number];
  args: Args;
  env?: Env;
  /** How long it may spend on open work, besides the usual time to stop. */
  drainMs?: number | undefined;
}

/** The running parts, which are stopped stage by stage. */
export class Stages {
  /** For every part that is started from now on. */
  env: Env = {};
  readonly #started: [Launch, Supervised][] = [];
  readonly #signal: AbortSignal;
  readonly #stopping = new AbortController();

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** Gives the parts' addresses, in their order. */
  start(launches: Launch[]): Promise<string[]> {
    this.#signal.throwIfAborted();
    // One cluster may still be on its way up when another's failure stops everything.
    this.#stopping.signal.throwIfAborted();
    return Promise.all(
      launches.map((launch) => {
        const part = new Supervised(launch.name, launch.args, { ...this.env, ...launch.env });
        this.#started.push([launch, part]);
        return part.start();
      }),
    );
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    for (const stage of STAGES) await this.stopStage(stage);
  }

  async stopStage(stage: Launch['stage']): Promise<void> {
    const parts = this.#started.filter(([launch]) => launch.stage === stage);
    await Promise.all(parts.map(([{ drainMs = 0 }, part]) => part.stop(drainMs)));
  }
}

/** The longest that `stop` can take, when gateways may drain for `drainMs`. */
export function longestStopMs(drainMs: number): number {
  return drainMs + timing.shieldDrainMs + STAGES.length * STOP_MS;
}
