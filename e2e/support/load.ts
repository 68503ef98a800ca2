import { setTimeout } from 'node:timers/promises';
import { until } from './until.ts';

/** Runs `step` over and over, `restMs` apart, and keeps what it gives and what it throws. */
export function startLoad<T>(name: string, restMs: number, step: (count: number) => Promise<T>) {
  const results: T[] = [];
  const failures: string[] = [];
  let running = true;
  const ended = (async () => {
    for (let count = 0; running; count++, await setTimeout(restMs)) {
      await step(count).then(
        (result) => results.push(result),
        (error) => failures.push(`${name} ${count}: ${error.message}`),
      );
    }
  })();
  return {
    results,
    failures,
    /** Waits until a step that began after this call has succeeded. */
    async advanced() {
      const before = results.length;
      await until(`${name} goes on`, () => results.length > before + 1).catch((error) => {
        throw new Error(`${error.message}: ${failures.slice(-3).join('; ')}`);
      });
    },
    async stop() {
      running = false;
      await ended;
    },
  };
}
