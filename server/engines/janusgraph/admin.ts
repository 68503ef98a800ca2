import { z } from 'zod';
import { DEFAULT_SPACE } from '../../contract/names.ts';
import { engineAliasPattern } from '../../search/opensearch/layout.ts';
import type { Admin, ServerInfo, ServerSettings } from '../engine.ts';
import { indexAdmin, measure } from './builds/builds.ts';
import { Pulse } from './client/pulse.ts';
import { bind, prove, release } from './graphs/binding.ts';
import { Diagnosis } from './findings/diagnose.ts';
import { closer } from './instances/closer.ts';
import { closeInstances } from './instances/instances.ts';
import { create, drop } from './graphs/lifecycle.ts';
import { scriptCall } from './client/script-call.ts';
import { Peers } from './client/peers.ts';
import { isTested, requireTested } from './client/version.ts';
import { applySchema } from './schema/write-schema.ts';

/** A label that gains a property or a connection round the gateway shows only after a refresh. */
const REFRESH_MS = 30_000;
/** A schema of thousands of elements takes seconds to read, so it is refreshed less often. */
const REST_FACTOR = 20;

// A uid is whatever the configuration holds, and anyone can edit that.
const listed = z.array(z.object({ name: z.string(), uid: z.uuid().nullable().catch(null) }));
const readGraphs = scriptCall<null, z.infer<typeof listed>>(['graphs/list'], listed);
const exists = scriptCall<{ name: string }, boolean>(['graphs/exists'], z.boolean());

const nameThread = scriptCall<null, string>(['client/name-thread'], z.string(), { pooled: true });
const unmark = scriptCall<{ name: string; aliases: string }, null>(
  ['graphs/caches', 'indexes/mixed', 'graphs/unmark'],
  z.null(),
  {
    writes: true,
  },
);

/** The Admin role for one stock JanusGraph server. */
export function janusgraphAdmin(settings: ServerSettings): Admin {
  const peers = new Peers(settings);
  const { self } = peers;
  const diagnosis = new Diagnosis(peers);
  const pulse = new Pulse(self);
  const refreshDue = new Map<string, number>();
  let lastVersion: string | undefined;

  async function describe(signal: AbortSignal): Promise<ServerInfo> {
    const { version, bootId } = await pulse.take(signal);
    lastVersion = version;
    const capabilities = {
      provisions: true,
      coherentSchema: false,
      fencedDeletes: false,
      searchBackends: ['engine' as const],
    };
    return { version, bootId, capabilities };
  }
  const version = async (signal: AbortSignal): Promise<string> =>
    lastVersion ?? (await describe(signal)).version;

  return {
    describe,
    meet(replicas) {
      peers.replicas = replicas;
    },
    async list(signal) {
      const graphs = (await readGraphs(self, null, signal)).map(({ name, uid }) => ({
        space: DEFAULT_SPACE,
        name,
        ...(uid !== null && { uid }),
      }));
      return { spaces: [DEFAULT_SPACE], graphs, passive: true };
    },
    exists: async ({ space, name }, signal) =>
      space === DEFAULT_SPACE && exists(self, { name }, signal),
    async create(graph, config, signal) {
      requireTested(await version(signal), 'Creating a graph');
      return create(peers, graph, config, signal);
    },
    // A caller's own create is left to an agent, or else adopted.
    acceptCreated: () => Promise.resolve(null),
    async applySchema(graph, schema, signal) {
      await applySchema(self, graph, { schema, version: await version(signal) }, signal);
    },
    indexes: indexAdmin(peers, async (signal) =>
      requireTested(await version(signal), 'Work on an index'),
    ),
    measure: (graph, signal) => measure(self, graph, signal),
    async drop(graph, signal) {
      // These are rollbacks of creates that were refused before they made anything.
      if (graph.space !== DEFAULT_SPACE) return;
      const found = await version(signal);
      if (!isTested(found) && !(await exists(self, { name: graph.name }, signal))) return;
      requireTested(found, 'Dropping a graph');
      await drop(peers, graph, signal);
    },
    async bind(graph, signal) {
      const tested = isTested(await version(signal));
      const done = await bind(self, graph, { tested }, signal);
      return { ...(await prove(self, graph, { tested, refresh: false }, signal)), done };
    },
    release(graph, signal) {
      refreshDue.delete(graph.name);
      return release(self, graph, signal);
    },
    async prove(graph, signal) {
      const [tested, now] = [isTested(await version(signal)), performance.now()];
      const due = now > (refreshDue.get(graph.name) ?? now);
      if (due || !refreshDue.has(graph.name)) refreshDue.set(graph.name, now + REFRESH_MS);
      // Even the server that ran a client's script does not see that a label has gained a property or a connection.
      const reading = await prove(
        self,
        graph,
        { tested, refresh: tested && (due || !!graph.operation) },
        signal,
      );
      if (due)
        refreshDue.set(
          graph.name,
          now + Math.max(REFRESH_MS, REST_FACTOR * (performance.now() - now)),
        );
      return reading;
    },
    async refresh(graph, _, signal) {
      if (!isTested(await version(signal))) return false;
      await prove(self, graph, { tested: true, refresh: true }, signal);
      return true;
    },

    diagnose: async (signal) => diagnosis.run(await version(signal), signal),
    nameThread: (signal) => nameThread(self, null, signal),

    remedies: (agent) =>
      closer(agent, async (ids, signal) => {
        requireTested(await version(signal), 'Closing an instance');
        return closeInstances(peers, ids, signal).finally(() => diagnosis.wake());
      }),
    async unmark({ name }, signal) {
      if (isTested(await version(signal)))
        await unmark(self, { name, aliases: engineAliasPattern('*') }, signal);
    },
  };
}
