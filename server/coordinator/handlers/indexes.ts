import type { EventType } from '../../contract/event.ts';
import { indexState } from '../../contract/indexes/status.ts';
import type { IndexView } from '../../contract/indexes/status.ts';
import { graphPath } from '../../contract/names.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import { whyNotDeferred } from '../../contract/replica.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { indexRoutes } from '../../contract/routes/indexes.ts';
import type { Sql } from '../../store/database.ts';
import { retryDeadLetters, setMode, setPaused } from '../../store/index-work/controls.ts';
import { askForLog } from '../../store/index-work/followers.ts';
import { readSamples } from '../../store/index-work/samples.ts';
import { listDeadLetters } from '../../store/index-work/status.ts';
import { requestVerify } from '../../store/index-work/verifies.ts';
import type { Call, Handlers } from '../context.ts';
import { among, digitsIn, encodeCursor, natural, paginate } from '../paging.ts';
import { requireGraph, requireManaged } from '../rules/lookup.ts';

type Params = RouteRequest<'getIndex'>['params'];

export async function requireIndex({ ledger, indexes }: Call, params: Params): Promise<IndexView> {
  const graph = requireGraph(await ledger.read(params.cluster), params);
  const [index] = await indexes.read({ graph: graph.uid, name: params.index });
  if (index) return index;
  throw new ProblemError(
    'not-found',
    `The graph ${graphPath(params)} has no search index "${params.index}".`,
  );
}

async function requireChangeable(call: Call, params: Params): Promise<IndexView> {
  await call.ledger.decide(params.cluster, call.actor, requireManaged);
  return requireIndex(call, params);
}

const titleOf = ({ name, graph }: IndexView): string => `index "${name}" of ${graphPath(graph)}`;

/**
 * Indexes are not in the ledger, so a change to one is recorded as an event of its graph, in the same
 * transaction. `describe` gives no words when `write` found nothing to change.
 */
function change<T>(
  call: Call,
  index: IndexView,
  type: EventType,
  write: (sql: Sql) => Promise<T>,
  describe: (written: T) => string | undefined,
): Promise<T> {
  return call.ledger.decideWith(index.cluster, call.actor, write, (draft, written) => {
    const graph = draft.state.graphs.get(index.graph.uid);
    const message = describe(written);
    if (graph && message) draft.put(type, 'graph', graph, message);
  });
}

async function pause(call: Call, params: Params, paused: boolean): Promise<IndexView> {
  const index = await requireChangeable(call, params);
  if (index.paused === paused) return index;
  const done = paused ? 'paused' : 'resumed';
  await change(
    call,
    index,
    `index.${done}`,
    (sql) => setPaused(sql, index.uid, paused),
    () => `The ${titleOf(index)} was ${done}.`,
  );
  return requireIndex(call, params);
}

async function verify(call: Call, params: Params, repair: boolean): Promise<IndexView> {
  const index = await (repair ? requireChangeable : requireIndex)(call, params);
  if (index.refusal) throw new ProblemError('conflict', index.refusal.message);
  const message = `A ${repair ? 'repair' : 'verify'} of the ${titleOf(index)} was asked for.`;
  await change(
    call,
    index,
    repair ? 'index.repairing' : 'index.verifying',
    (sql) => requestVerify(sql, index.uid, repair),
    (id) => (id === index.verify?.id ? undefined : message),
  );
  call.reply.code(202);
  return requireIndex(call, params);
}

export const indexHandlers: Handlers<typeof indexRoutes> = {
  async listIndexes({ params: { cluster }, query }, { ledger, indexes }) {
    const state = await ledger.read(cluster);
    const { space, name, sort } = query;
    const search = query.search?.toLowerCase() ?? '';
    const graph = space && name ? state.graphNamed({ space, name })?.uid : undefined;
    const found = (await (graph ? indexes.read({ graph }) : indexes.list(cluster))).filter(
      (index) =>
        among(space, index.graph.space) &&
        among(name, index.graph.name) &&
        among(query.state, index.state) &&
        [index.name, index.graph.name].some((words) => words.toLowerCase().includes(search)),
    );
    // A busy index is indexing one moment and current the next, and must keep its place.
    const rank = ({ state }: IndexView): number =>
      sort === 'trouble' ? indexState.options.indexOf(state === 'indexing' ? 'current' : state) : 0;
    // The names are cut short so that the key fits in a cursor.
    const keyOf = (index: IndexView): string =>
      `${rank(index)}${natural(graphPath(index.graph)).slice(0, 130)}${natural(index.name)
        .replace(/[^ -~]/g, '~')
        .slice(0, 100)}${index.uid}`;
    return paginate(found, query, keyOf, (index) => index);
  },

  getIndex: ({ params }, call) => requireIndex(call, params),

  async getIndexSamples({ params }, call) {
    const { uid, at } = await requireIndex(call, params);
    return { at, samples: await readSamples(call.database, uid, '-infinity') };
  },

  async listDeadLetters({ params, query: { cursor, limit } }, call) {
    const after = cursor === undefined ? undefined : digitsIn(cursor, 18);
    const index = await requireIndex(call, params);
    const letters = await listDeadLetters(call.database, index.uid, { after, limit: limit + 1 });
    const last = letters.length > limit ? letters[limit - 1] : undefined;
    return {
      items: letters
        .slice(0, limit)
        .map(({ element, reason, queuedAt }) => ({ element, reason, queuedAt })),
      next: last ? encodeCursor(last.cursor) : null,
      total: index.deadLetters,
    };
  },

  async retryIndex({ params, body }, call) {
    const index = await requireChangeable(call, params);
    const retried = await change(
      call,
      index,
      'index.retried',
      (sql) => retryDeadLetters(sql, index.uid, body?.elements),
      (count) => {
        const letters = count === 1 ? 'A dead letter' : `${count} dead letters`;
        return count ? `${letters} of the ${titleOf(index)} went back to the queue.` : undefined;
      },
    );
    return { retried };
  },

  pauseIndex: ({ params }, call) => pause(call, params, true),
  resumeIndex: ({ params }, call) => pause(call, params, false),
  async protectIndex({ params }, call) {
    const index = await requireChangeable(call, params);
    if (index.backend !== 'engine')
      throw new ProblemError(
        'conflict',
        `The ${titleOf(index)} needs no log: each commit queues its work.`,
      );
    await change(
      call,
      index,
      'index.protecting',
      (sql) => askForLog(sql, index.cluster, index.graph.uid),
      (asked) => (asked ? `The log of ${graphPath(index.graph)} is being turned on.` : undefined),
    );
    call.reply.code(202);
    return index;
  },

  verifyIndex: ({ params }, call) => verify(call, params, false),
  repairIndex: ({ params }, call) => verify(call, params, true),

  async setIndexMode({ params, body: { mode } }, call) {
    const index = await requireChangeable(call, params);
    const replicas = [...call.ledger.state(params.cluster).replicaList()];
    const refusal =
      mode === 'deferred' &&
      (index.backend === 'engine' ? index.whyNotDeferred : whyNotDeferred(replicas));
    if (refusal) throw new ProblemError('engine-refused', refusal);
    if (index.mode === mode) return index;
    await change(
      call,
      index,
      'index.modeChanged',
      (sql) => setMode(sql, index.uid, mode),
      () => `The ${titleOf(index)} is now ${mode}.`,
    );
    return requireIndex(call, params);
  },
};
