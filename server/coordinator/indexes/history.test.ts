import { expect, test } from 'vitest';
import { tellOfVerifies } from './history.ts';

test('a verify is recorded although the database failed and the next verify has replaced it', async () => {
  const graph = { uid: 'g', space: 'DEFAULT', name: 'shop' };
  const index = (verify: object) => ({ uid: 'i', cluster: 'c', name: 'people', graph, verify });
  const found = { id: 'first', state: 'done', missing: 2, stale: 0, orphaned: 0, spared: 0 };
  const recorded: string[] = [];
  const draft = {
    state: { graphs: new Map([['g', graph]]) },
    put: (...event: string[]) => recorded.push(event[3]),
  };
  let read!: (at: string, changed: object[]) => void;
  let away = true;
  const context = {
    indexes: { listen: (listener: typeof read) => (read = listener) },
    ledger: {
      clusters: new Set(['c']),
      async decideWith(...[, , , rule]: [string, string, unknown, (...seen: unknown[]) => void]) {
        if (away) throw new Error('The database is unavailable');
        rule(draft, true);
      },
    },
  };
  const warnings: string[] = [];
  const log = { warn: (words: string) => warnings.push(words), info() {} };
  const stopping = new AbortController();
  const running = tellOfVerifies(context as never, log as never, stopping.signal);

  read('', [index(found)]);
  await expect.poll(() => warnings).toHaveLength(1);
  read('', [index({ id: 'second', state: 'running' })]);
  away = false;
  await expect.poll(() => recorded).toEqual([expect.stringContaining('found 2 missing')]);
  stopping.abort();
  await running;
});
