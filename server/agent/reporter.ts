import type { Api } from '../client/api.ts';
import { limits } from '../contract/limits.ts';
import { asMessage } from '../contract/names.ts';
import { badInput, fieldErrors } from '../contract/api/problem.ts';
import type { Report } from '../contract/routes/agents.ts';
import { graphSchema } from '../contract/schema/schema.ts';
import { backoffMs } from '../runtime/backoff.ts';
import { Bell } from '../runtime/bell.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Log } from '../runtime/log.ts';
import { pause } from '../runtime/pause.ts';
import type { Session } from './session.ts';

const RETRY = { firstMs: 100, maxMs: 1000 };
const IDLE_MS = 60_000;

/** Reports that carry a schema are large, so a batch takes few. */
const SCHEMAS_PER_BATCH = 20;

/** The coordinator refuses a batch as a whole, so one graph's schema could otherwise hold up every report. */
function deliverable(report: Report): Report {
  const { error } = graphSchema.nullable().safeParse(report.schema);
  if (!error) return report;
  const why = badInput(fieldErrors(error, 'schema')).message;
  return {
    ...report,
    state: 'FAILED',
    schema: null,
    fingerprint: null,
    error: asMessage(`Its schema cannot be reported: ${why}`),
  };
}

/** Delivers what the agent has to say of each graph, in batches. The latest word on a graph replaces the one before. */
export class Reporter {
  readonly #api: Api;
  readonly #session: Session;
  readonly #log: Log;
  readonly #pending = new Map<string, Report | 'released'>();
  readonly #added = new Bell();

  constructor(api: Api, session: Session, log: Log) {
    this.#api = api;
    this.#session = session;
    this.#log = log;
  }

  /** A word from an earlier incarnation is void, and is dropped. */
  say(incarnation: string, graph: string, word: Report | 'released'): void {
    if (incarnation !== this.#session.membership?.incarnation) return;
    this.#pending.set(graph, word === 'released' ? word : deliverable(word));
    this.#added.ring();
  }

  clear(): void {
    this.#pending.clear();
  }

  async run(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted;) {
      const incarnation = this.#session.membership?.incarnation;
      if (!incarnation || !this.#pending.size) {
        await this.#added.wait(IDLE_MS, signal);
        continue;
      }
      try {
        await this.#deliver(incarnation, signal);
        failures = 0;
      } catch (error) {
        if (!failures++ && !signal.aborted)
          this.#log.warn(`reports will be sent again: ${messageOf(error)}`);
        await pause(backoffMs(RETRY, failures), signal);
      }
    }
  }

  async #deliver(incarnation: string, signal: AbortSignal): Promise<void> {
    const batch: [string, Report | 'released'][] = [];
    let schemas = 0;
    for (const [graph, word] of this.#pending) {
      batch.push([graph, word]);
      if (word !== 'released' && word.schema) schemas++;
      if (batch.length === limits.reportsPerBatch || schemas === SCHEMAS_PER_BATCH) break;
    }
    const reports = batch.flatMap(([, word]) => (word === 'released' ? [] : [word]));
    const released = batch.flatMap(([graph, word]) => (word === 'released' ? [graph] : []));
    await this.#api.reportBindings({
      params: this.#session.params,
      body: { incarnation, reports, released },
      signal,
    });
    for (const [graph, word] of batch)
      if (this.#pending.get(graph) === word) this.#pending.delete(graph);
  }
}
