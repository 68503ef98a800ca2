import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { needsRestart } from '../contract/finding.ts';
import { isProblem } from '../contract/api/problem.ts';
import { messageOf } from '../runtime/errors.ts';
import { pause } from '../runtime/pause.ts';
import type { Stuck } from './binder.ts';
import type { Parts } from './parts.ts';

const MOST_TRIES = 3;
const TRIES_WINDOW_MS = 3_600_000;
/** For the command, or for Kubernetes, to stop the server. */
const RESTART_MS = 300_000;
/** Someone acts on the probe if it has been asked within this. */
const PROBED_MS = 120_000;

interface RestarterParts extends Parts {
  url: string;
  /** From the agent's own configuration, and never from the coordinator. */
  command: string | undefined;
}

/** Has the server restarted where nothing else cures it: by a command, or by failing a probe. */
export class Restarter {
  readonly #parts: RestarterParts;
  #tries: number[] = [];
  #probedAt = -Infinity;
  #due: string | undefined;

  constructor(parts: RestarterParts) {
    this.#parts = parts;
  }

  /** Why the server is to be restarted now, or undefined. */
  probe(): string | undefined {
    this.#probedAt = performance.now();
    return this.#due;
  }

  /** The coordinator gives leave to one server at a time, and never to the last good one. */
  async cure(stuck: Stuck | undefined, signal: AbortSignal): Promise<void> {
    const { api, session, command } = this.#parts;
    const { params, membership } = session;
    const now = performance.now();
    this.#tries = this.#tries.filter((at) => now - at < TRIES_WINDOW_MS);
    const able = command !== undefined || now - this.#probedAt < PROBED_MS;
    const reason = stuck ?? (session.findings.some(needsRestart) && { certain: true });
    if (!reason || !membership || !able || this.#tries.length >= MOST_TRIES) return;

    const { incarnation } = membership;
    const { granted } = await api.askRestart({ params, body: { incarnation, ...reason }, signal });
    if (!granted) return;
    this.#tries.push(now);
    try {
      await api
        .vacateReplica({ params, query: { timeout: '30s' }, signal })
        .catch((error: unknown) => {
          // Requests that hang on it are what a restart is for.
          if (!isProblem(error, 'timeout')) throw error;
        });
      await this.#restart(incarnation, signal);
    } catch (error) {
      this.#parts.log.warn(`the server was not restarted: ${messageOf(error)}`);
      await api.cancelRestart({ params, body: { incarnation } });
    }
  }

  async #restart(incarnation: string, signal: AbortSignal): Promise<void> {
    const { session, command, url } = this.#parts;
    const deadline = performance.now() + RESTART_MS;
    if (command !== undefined) {
      const env = { ...process.env, GRAPHWARDEN_SERVER: url };
      await promisify(exec)(command, { env, signal, timeout: RESTART_MS }).catch(
        (error: { code?: number | null }) => {
          // Its text and its output may hold secrets.
          throw new Error(`its command ended with ${String(error.code ?? 'a signal')}`);
        },
      );
    }
    this.#due = 'The server is drained, and needs a restart.';
    try {
      while (session.membership?.incarnation === incarnation) {
        if (signal.aborted || performance.now() > deadline) throw new Error('it went on running');
        await pause(250, signal);
      }
    } finally {
      this.#due = undefined;
    }
  }
}
