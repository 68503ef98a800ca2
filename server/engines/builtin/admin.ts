import { createHash, randomUUID } from 'node:crypto';
import { UID_HEADER } from '../../contract/api/answer-headers.ts';
import { DEFAULT_SPACE, graphPath } from '../../contract/names.ts';
import type { Proof } from '../../contract/routes/agents.ts';
import type { GraphSchema } from '../../contract/schema/schema.ts';
import { specIndex } from '../../contract/schema/spec.ts';
import type { IndexBackend } from '../../contract/schema/spec.ts';
import { messageOf } from '../../runtime/errors.ts';
import { withDeadline } from '../../runtime/pause.ts';
import type { Database } from '../../store/database.ts';
import {
  buryGraph,
  countElements,
  findGraph,
  insertGraph,
  listGraphs,
} from '../../store/graph-data/graphs.ts';
import { purgeGraph } from '../../store/graph-data/purge.ts';
import { toGraphSchema } from '../../store/graph-data/schema-document.ts';
import type { SchemaLists, ShownIndex } from '../../store/graph-data/schema-document.ts';
import { EngineError } from '../engine.ts';
import type { Admin, EngineFailure, GraphRef } from '../engine.ts';
import { checkConfig } from './config.ts';

const PROVE_MS = 10_000;

/** The graphs of the server that the agent runs inside. A refusal is an `EngineError`. */
export interface HostedGraphs {
  bind(graph: GraphRef): Promise<void>;
  release(graph: GraphRef): void;
  applySchema(graph: GraphRef, schema: GraphSchema): Promise<void>;
  forgetSchema(graph: GraphRef): void;
  readonly searchBackends: IndexBackend[];
  /** Refuses a search backend that the server cannot reach. */
  checkBackend(backend: IndexBackend): void;
}

export interface BuiltinAdminOptions {
  cluster: string;
  version: string;
  /** The server's own address. */
  url: string;
  /** Lets it read from that server. */
  token: string;
  graphs: HostedGraphs;
  database: Database;
}

/** Anything but a refusal is `failure`. The database's statements carry their own deadline. */
async function attempt<T>(failure: EngineFailure, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    throw error instanceof EngineError
      ? error
      : new EngineError(failure, messageOf(error), { cause: error });
  }
}

/** Asks as a client would, and makes sure that the answer is about this graph and not a namesake. */
async function ask(
  { url, token }: Pick<BuiltinAdminOptions, 'url' | 'token'>,
  graph: GraphRef,
  path: string,
  signal: AbortSignal,
): Promise<string> {
  const response = await fetch(`${url}/graphspaces/${graph.space}/graphs/${graph.name}${path}`, {
    headers: { authorization: `Bearer ${token}` },
    signal,
  });
  const body = await response.text();
  if (!response.ok) {
    const { message } = JSON.parse(body) as { message: string };
    throw new EngineError(response.status < 500 ? 'refused' : 'unavailable', message);
  }
  if (response.headers.get(UID_HEADER) !== graph.uid) {
    throw new EngineError('refused', `This server holds another graph as ${graphPath(graph)}.`);
  }
  return body;
}

export function createBuiltinAdmin({
  cluster,
  version,
  url,
  token,
  graphs,
  database,
}: BuiltinAdminOptions): Admin {
  const bootId = randomUUID();
  const capabilities = {
    provisions: true,
    coherentSchema: true,
    fencedDeletes: true,
    atomicIndexWork: true,
    needsCoordinator: true,
    searchBackends: graphs.searchBackends,
  };

  function makeStorage(graph: GraphRef): Promise<null> {
    return attempt('outcomeUnknown', async () => {
      await insertGraph(database, cluster, graph, specIndex(graph.spec ?? {}));
      const holder = await findGraph(database, cluster, graph);
      if (holder === graph.uid) return null;
      const reason = holder ? 'another graph has the name' : 'it has been dropped';
      throw new EngineError('refused', `${graphPath(graph)} cannot be created: ${reason}.`);
    });
  }

  async function prove(graph: GraphRef, signal: AbortSignal): Promise<Proof> {
    await ask({ url, token }, graph, '/graph/vertices?limit=0', signal);
    const native = await ask({ url, token }, graph, '/schema', signal);
    const shown = JSON.parse(native) as SchemaLists & { searchindexes?: ShownIndex[] };
    return {
      schema: toGraphSchema(shown, shown.searchindexes),
      // Every server writes one stored document in the same way, so equal schemas have equal text.
      fingerprint: createHash('sha256').update(native).digest('hex'),
    };
  }

  return {
    // The agent lives in the server's process, so that it can ask is proof of life.
    describe: () => Promise.resolve({ version, capabilities, bootId }),
    list: () =>
      attempt('unavailable', async () => {
        const stored = await listGraphs(database, cluster);
        return {
          spaces: [...new Set([DEFAULT_SPACE, ...stored.map(({ space }) => space)])],
          graphs: stored,
        };
      }),
    exists: (graph) =>
      attempt('unavailable', async () => (await findGraph(database, cluster, graph)) !== undefined),
    async create(graph, config) {
      checkConfig(config);
      graphs.checkBackend(specIndex(graph.spec ?? {}).backend);
      return makeStorage(graph);
    },
    acceptCreated: (graph, fence) => fence().then(() => makeStorage(graph)),
    applySchema: (graph, schema) =>
      attempt('outcomeUnknown', () => graphs.applySchema(graph, schema)),
    measure: ({ uid }) => attempt('unavailable', () => countElements(database, uid)),
    drop: (graph, signal) =>
      attempt('outcomeUnknown', async () => {
        await buryGraph(database, cluster, graph);
        await purgeGraph({ sql: database, uid: graph.uid }, signal);
      }),
    bind: (graph) => attempt('unavailable', () => graphs.bind(graph)),
    release: (graph) => Promise.resolve(graphs.release(graph)),
    prove: (graph, signal) =>
      attempt('unavailable', () =>
        withDeadline(PROVE_MS, signal, (within) => prove(graph, within)),
      ),
    refresh(graph) {
      graphs.forgetSchema(graph);
      return Promise.resolve(true);
    },
    // What can go wrong with the server as a whole is its database, which `/readyz` reports.
    diagnose: () => Promise.resolve([]),
  };
}
