import type { GraphName } from '../../contract/names.ts';
import type { Admin, Listing, ServerSettings } from '../engine.ts';
import { bind, prove, release } from './graphs/binding.ts';
import { bootProbe } from './graphs/boot.ts';
import { diagnosis } from './findings/diagnose.ts';
import { isAbsent, succeeds } from './client/failures.ts';
import { allSpaces, openGraphs, storedIn, unstoredGraphs } from './graphs/inventory.ts';
import { acceptCreated, create, drop, exists } from './graphs/lifecycle.ts';
import { refresh, sweepMarkers } from './schema/refresh.ts';
import { graphRoute, Server } from './client/server.ts';
import type { Servers } from './client/server.ts';
import { applySchema } from './schema/write-schema.ts';

/** What holds for one run of the server, and is forgotten when it restarts. */
interface Run {
  bootId: string;
  diagnose: Admin['diagnose'];
  /** Local files are read only at the start. */
  localGraphs?: GraphName[];
}

/** The Admin role for one stock HugeGraph server, 1.7.0 or later, with PD. */
export function hugegraphAdmin(settings: ServerSettings): Admin {
  const self = new Server(settings);
  const servers: Servers = {
    self,
    get peers() {
      const { peers, credentials } = settings;
      // Markers are written on the master where there is a choice, as all other schema is.
      const masterFirst = peers?.toSorted((a, b) => Number(b.master) - Number(a.master));
      return masterFirst?.map((peer) => new Server({ ...peer, credentials })) ?? null;
    },
  };
  const probe = bootProbe(self);
  let run: Run | undefined;

  async function currentRun(signal: AbortSignal): Promise<Run> {
    const { id } = await probe(signal);
    if (run?.bootId !== id) run = { bootId: id, diagnose: diagnosis(servers) };
    return run;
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
      const { id, version } = await probe(signal);
      const capabilities = { provisions: self.master, coherentSchema: false, fencedDeletes: false };
      return { version, capabilities, bootId: id };
    },
    list,
    exists: (graph, signal) => exists(servers, graph, signal),
    create: (graph, config, signal) => create(servers, graph, config, signal),
    acceptCreated: (graph, fence, signal) => acceptCreated(servers, graph, fence, signal),
    applySchema: (graph, schema, signal) => applySchema(self, graph, schema, signal),
    drop: (graph, signal) => drop(servers, graph, signal),
    bind: (graph, signal) => bind(self, graph, signal),
    release: (graph, signal) => release(servers, graph, signal),
    prove: (graph, signal) => prove(self, graph, signal),
    refresh: (graph, options, signal) => refresh(servers, graph, options, signal),
    async unmark(graph, signal) {
      await succeeds(sweepMarkers(self, graph, signal), isAbsent);
    },
    diagnose: async (signal) => (await currentRun(signal)).diagnose(signal),
  };
}
