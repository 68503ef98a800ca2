import { Counter } from 'prom-client';
import type { Metric, MetricValueWithName, Registry } from 'prom-client';

const BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, Infinity];

interface Tally {
  /** By the first digit of the status, with 0 for an answer that was cut. */
  answers: number[];
  /** For each bucket, the requests that fit it and no earlier one. */
  durations: number[];
  seconds: number;
}

/** Counts requests in arrays: the library's own metrics check and hash their labels at every count. */
export class RequestTally {
  readonly #byKind = new Map<string, Tally>();

  constructor(registry: Registry, prefix: string) {
    const requests = new Counter({
      name: `${prefix}requests_total`,
      help: 'Requests, by their kind and the class of their answer.',
      labelNames: ['kind', 'code'],
      registers: [registry],
      collect: (): void => {
        requests.reset();
        for (const [kind, { answers }] of this.#byKind) {
          answers.forEach((count, digit) => {
            if (count > 0) requests.inc({ kind, code: digit ? `${digit}xx` : 'cut' }, count);
          });
        }
      },
    });
    const name = `${prefix}request_duration_seconds`;
    const help = 'From a request to the end of its answer, holding included.';
    const histogram = { name, help, type: 'histogram', aggregator: 'sum' };
    // A registry asks a metric for no more than this, and the library's histogram takes no counts in bulk.
    const get = (): object => ({ ...histogram, values: [...this.#durations(name)] });
    registry.registerMetric({ ...histogram, get } as unknown as Metric);
  }

  count(kind: string, status: number | undefined, seconds: number): void {
    let tally = this.#byKind.get(kind);
    if (!tally) {
      tally = { answers: Array<number>(10).fill(0), durations: BUCKETS.map(() => 0), seconds: 0 };
      this.#byKind.set(kind, tally);
    }
    const digit = Math.floor((status ?? 0) / 100);
    const bucket = BUCKETS.findIndex((most) => seconds <= most);
    tally.answers[digit] = (tally.answers[digit] ?? 0) + 1;
    tally.durations[bucket] = (tally.durations[bucket] ?? 0) + 1;
    tally.seconds += seconds;
  }

  *#durations(name: string): Generator<MetricValueWithName<string>> {
    for (const [kind, { durations, seconds }] of this.#byKind) {
      let count = 0;
      for (const [bucket, most] of BUCKETS.entries()) {
        count += durations[bucket] ?? 0;
        const le = most === Infinity ? '+Inf' : most;
        yield { metricName: `${name}_bucket`, labels: { le, kind }, value: count };
      }
      yield { metricName: `${name}_sum`, labels: { kind }, value: seconds };
      yield { metricName: `${name}_count`, labels: { kind }, value: count };
    }
  }
}
