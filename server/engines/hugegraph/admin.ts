import type { GraphName } from '../../contract/names.ts';
import type { Admin, GraphRef, Listing, Reading, ServerSettings } from '../engine.ts';
import { bind, prove } from './graphs/binding.ts';
import { bootProbe } from './graphs/boot.ts';
import { diagnosis } from './findings/diagnose.ts';
import { isAbsent, succeeds } from './client/failures.ts';
import { allSpaces, openGraphs, storedIn, unstoredGraphs } from './graphs/inventory.ts';
import { acceptCreated, create, drop, exists, release } from './graphs/lifecycle.ts';
import { StoreWatch } from './graphs/store-watch.ts';
import { untune } from './graphs/tuning.ts';
import { DELETION_WAIT_MS, indexAdmin, measure } from './schema/builds.ts';
import { modesIn } from './schema/fingerprint.ts';
import type { Kind } from './schema/native-schema.ts';
import { reload, reloadByName } from './schema/refresh.ts';
import { graphRoute, Server } from './client/server.ts';
import type { Servers } from './client/server.ts';
import { KIND_OF_SECTION } from './schema/to-native.ts';
import { applySchema, purgeSchema } from './schema/write-schema.ts';
import { SCRIPTS } from './scripts/scripts.ts';

const NO_PORT =
  'Its Gremlin port cannot be reached, which only WebSocket clients need. For them, set "host: 0.0.0.0" in ' +
  'conf/gremlin-server.yaml, and give --gremlin-port unless it is 8182.';
const PORT_RETRY_MS = 30_000;

/** What holds for one run of the server, and is forgotten when it restarts. */
interface Run {
  bootId: string;
  version: string;
  diagnose: Admin['diagnose'];
  /** Local files are read only at the start. */
  localGraphs?: GraphName[];
  masterSince?: number;
  reopened: Map<string, number>;
  stores: StoreWatch;
}

/** The Admin role for one stock HugeGraph server, 1.7.0 or later, with PD. */
export function hugegraphAdmin(settings: ServerSettings): Admin {
  const self = new Server(settings);
  const servers: Servers = {
    self,
    get peers() {
      const { peers, credentials } = settings;
      return peers?.map((peer) => new Server({ ...peer, credentials })) ?? null;
    },
  };
  const probe = bootProbe(self);
  let run: Run | undefined;
  let portTriedAt = performance.now();

  async function currentRun(signal: AbortSignal): Promise<Run> {
    const { id, version } = await probe(signal);
    if (run?.bootId !== id)
      run = {
        bootId: id,
        version,
        diagnose: diagnosis(servers, version),
        reopened: new Map(),
        stores: new StoreWatch(self),
      };
    return run;
  }

  async function caughtUp(
    graph: GraphRef,
    reading: Reading,
    signal: AbortSignal,
  ): Promise<Reading> {
    await (run ?? (await currentRun(signal))).stores.catchUp(graph, signal);
    return reading;
  }

  async function list(signal: AbortSignal): Promise<Listing> {
    const current = await currentRun(signal);
    const stored = await storedIn(
      [self, ...(servers.peers ?? [])],
      await allSpaces(servers, signal),
      signal,
    );
    current.localGraphs ??= (
      await unstoredGraphs(self, await openGraphs(self, signal), stored.graphs, signal)
    ).local;
    const graphs = new Map(
      [...stored.graphs, ...current.localGraphs].map((graph) => [graphRoute(graph), graph]),
    );
    return { spaces: stored.spaces, graphs: [...graphs.values()] };
  }

  return {
    async describe(signal) {
      const { bootId, version, stores } = await currentRun(signal);
      await stores.requireStores(signal);
      const gremlinPort = self.gremlin.hasPort;
      if (!gremlinPort && performance.now() - portTriedAt > PORT_RETRY_MS) {
        portTriedAt = performance.now();
        void self.gremlin.findPort(signal);
      }
      const capabilities = {
        provisions: self.master,
        coherentSchema: false,
        fencedDeletes: false,
        serialDeletes: true,
        gremlinPort,
      };
      return { version, capabilities, bootId, notes: gremlinPort ? [] : [NO_PORT] };
    },
    list,
    exists: (graph, signal) => exists(servers, graph, signal),
    create: (graph, config, signal) => create(servers, graph, config, signal),
    acceptCreated: (graph, fence, signal) => acceptCreated(servers, graph, fence, signal),
    applySchema: (graph, schema, signal) => applySchema(self, graph, schema, signal),
    async removeElements(graph, elements, signal) {
      const doomed = (kind: Kind, name: string): boolean =>
        elements.some(
          (one) =>
            one.name === name && one.section !== 'search' && KIND_OF_SECTION[one.section] === kind,
        );
      await purgeSchema(self, graph, signal, { doomed, waitMs: DELETION_WAIT_MS });
    },
    indexes: indexAdmin(self),
    measure: (graph, signal) => measure(self, graph, signal),
    drop: (graph, signal) => drop(servers, graph, signal),
    bind: async (graph, signal) =>
      caughtUp(
        graph,
        await bind(servers, graph, (await currentRun(signal)).reopened, signal),
        signal,
      ),
    release(graph, signal) {
      run?.stores.forget(graph);
      return release(servers, graph, signal);
    },
    prove: async (graph, signal) => caughtUp(graph, await prove(self, graph, signal), signal),
    async refresh(graph, { expected, mayWrite }, signal) {
      if (!mayWrite) return expected !== null && reloadByName(self, graph, expected.schema, signal);
      // Modes are set on the master, and the others follow it.
      await reload(
        self,
        graph,
        signal,
        expected && !self.master ? modesIn(expected.fingerprint) : null,
      );
      return true;
    },
    async unmark(graph, signal) {
      await succeeds(untune(self, graph, signal), isAbsent);
    },
    diagnose: async (signal) => (await currentRun(signal)).diagnose(signal),
    async masterSince(signal) {
      const current = await currentRun(signal);
      const bindings = { tested: self.tested };
      return (current.masterSince ??= Number(
        await self.gremlin.run(SCRIPTS.role, { bindings }, signal),
      ));
    },
    nameThread: async (signal) => String(await self.gremlin.run(SCRIPTS.nameThread, {}, signal)),
  };
}
