import { createHash, randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { DEFAULT_SPACE } from '../../server/contract/names.ts';
import { templates } from '../../server/contract/schema/templates.ts';
import type { Admin } from '../../server/engines/engine.ts';

const { schema } = templates.social;
const fingerprint = createHash('sha256').update(JSON.stringify(schema)).digest('hex');

/** A server that takes no time, over the `storage` that all share. Every graph has the `social` schema. */
export function standInServer(storage: Set<string>): Admin {
  const capabilities = { provisions: true, coherentSchema: true, fencedDeletes: true };
  const info = { version: '0.1.0', capabilities, bootId: randomUUID() };
  // Each answer waits for its turn in the event loop, as one from a socket would.
  const answer = <T>(value?: T) => setImmediate(value as T);
  const create: Admin['create'] = ({ name }) => (storage.add(name), answer(null));
  return {
    describe: () => answer(info),
    list: () =>
      answer({
        spaces: [DEFAULT_SPACE],
        graphs: Array.from(storage, (name) => ({ space: DEFAULT_SPACE, name })),
      }),
    exists: ({ name }) => answer(storage.has(name)),
    create,
    acceptCreated: (graph, _, signal) => create(graph, {}, signal),
    applySchema: () => answer(),
    measure: () => Promise.resolve({ vertices: 0, edges: 0 }),
    drop: ({ name }) => (storage.delete(name), answer()),
    bind: () => answer(),
    release: () => answer(),
    prove: () => answer({ schema, fingerprint }),
    refresh: () => answer(true),
    diagnose: () => answer([]),
  };
}
