import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import type { Api } from '../client/api.ts';
import { routes } from '../contract/routes.ts';
import type { Report } from '../contract/routes/agents.ts';
import { createLog } from '../runtime/log.ts';
import { Reporter } from './reporter.ts';
import type { Session } from './session.ts';

test('a schema that the API cannot take fails its own graph, and holds up no other', async () => {
  const incarnation = randomUUID();
  const stop = new AbortController();
  const delivered: Report[] = [];
  const api = {
    async reportBindings({ body }: { body: unknown }) {
      stop.abort();
      delivered.push(...routes.reportBindings.body.parse(body).reports);
    },
  } as unknown as Api;
  const reporter = new Reporter(api, { membership: { incarnation } } as Session, createLog('test'));
  const wide = Array.from({ length: 100 }, (_, place) => `key${place}`);
  for (const schema of [
    { properties: { ['x'.repeat(1001)]: 'text' } },
    { search: { all: { on: 'vertices', properties: wide } } },
  ] as Report['schema'][]) {
    const graph = randomUUID();
    reporter.say(incarnation, graph, {
      ...{ graph, state: 'STALE', generation: 1, fingerprint: 'f', schema, authoritative: true },
      ...{ error: null, attempts: 0, nextTryAt: null },
    });
  }
  await reporter.run(stop.signal);
  expect(delivered).toMatchObject([
    { state: 'FAILED', error: expect.stringContaining('Its schema cannot be reported') },
    { state: 'STALE', error: null },
  ]);
});
