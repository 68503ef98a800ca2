import { badInput, ProblemError } from '../../contract/api/problem.ts';
import { parseDuration } from '../../contract/duration.ts';
import { timing } from '../../contract/limits.ts';
import { DEFAULT_SPACE, graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { isBlocked } from '../../contract/queries/guards.ts';
import { STOP_WORDS, WINDOW_MS } from '../../contract/queries/requests.ts';
import type { OpenRequestView } from '../../contract/queries/requests.ts';
import { figuresOf } from '../../contract/queries/tally.ts';
import type { RouteOutput } from '../../contract/routes.ts';
import type { queryRoutes } from '../../contract/routes/queries.ts';
import { pause } from '../../runtime/pause.ts';
import { keepReport, orderStop, readReports, readSlow } from '../../store/queries/reports.ts';
import {
  readDigests,
  readSeries,
  readShape,
  stepFor,
  stepStart,
} from '../../store/queries/tallies.ts';
import type { Kind, Span } from '../../store/queries/tallies.ts';
import { decideIfWanted } from '../context.ts';
import type { Call, Handlers } from '../context.ts';
import { newestFirst } from '../paging.ts';
import { runQuery } from '../queries/console.ts';
import { blockDigest, guardsOf, setGuards, unblockDigest } from '../rules/guards.ts';

const STOP_WAIT_MS = 5000;
const LOOK_MS = 100;

function graphIn({ space, name }: Partial<GraphName>): GraphName | undefined {
  if (space !== undefined && name === undefined)
    throw badInput([{ field: 'name', rule: 'is needed with a space' }]);
  return name === undefined ? undefined : { space: space ?? DEFAULT_SPACE, name };
}

function pathIn(query: Partial<GraphName>): string | undefined {
  const graph = graphIn(query);
  return graph && graphPath(graph);
}

function spanOf({ leases }: Call, cluster: string, kind: Kind, last: string): Span {
  const stepMs = stepFor(kind, parseDuration(last));
  return { cluster, stepMs, from: stepStart(leases.now() - parseDuration(last), stepMs) };
}

async function openRequests(
  { ledger, database }: Call,
  cluster: string,
): Promise<RouteOutput<'listOpenRequests'>> {
  const { gateways } = await ledger.read(cluster);
  const reports = await readReports(database, cluster);
  const known = { items: [] as OpenRequestView[], unlisted: 0, unheard: [] as string[] };
  for (const { id: gateway, presence } of gateways.values()) {
    const report = reports.find((one) => one.gateway === gateway);
    // A gateway with nothing open says so once.
    if (
      presence !== 'live' ||
      !report ||
      (report.open.length > 0 && report.ageMs > timing.silenceMs)
    ) {
      known.unheard.push(gateway);
      continue;
    }
    known.items.push(
      ...report.open.map((one) => ({ ...one, gateway, ageMs: one.ageMs + report.ageMs })),
    );
    known.unlisted += report.unlisted;
  }
  known.items.sort((a, b) => b.ageMs - a.ageMs);
  return known;
}

export const queryHandlers: Handlers<typeof queryRoutes> = {
  async listDigests({ params: { cluster }, query }, call) {
    const state = await call.ledger.read(cluster);
    const span = spanOf(call, cluster, 'digest', query.last);
    const rows = await readDigests(call.database, span, { ...query, graph: pathIn(query) });
    const items = rows.map((row) => {
      const { digest, shape, graph, caller } = row;
      const blocked = isBlocked(digest, state.cluster) || isBlocked(digest, state.graphAt(graph));
      return { digest, shape, graph, caller, blocked, ...figuresOf(row) };
    });
    return { items, total: rows[0]?.total ?? 0 };
  },

  async getTraffic({ params: { cluster }, query }, call) {
    await call.ledger.read(cluster);
    const graph = pathIn(query);
    if (graph && query.replica)
      throw badInput([{ field: 'replica', rule: 'cannot be given with a graph' }]);
    const kind = graph ? 'graph' : query.replica ? 'replica' : 'cluster';
    const span = spanOf(call, cluster, kind, query.last);
    const rows = await readSeries(call.database, span, kind, graph ?? query.replica ?? '');
    return {
      from: span.from,
      // Later requests may not have been reported yet.
      to: stepStart(call.leases.now() - timing.heartbeatMs, WINDOW_MS),
      stepMs: span.stepMs,
      points: rows.map((row) => ({ at: row.at, ...figuresOf(row) })),
    };
  },

  async listSlowRequests({ params: { cluster }, query }, { ledger, database }) {
    await ledger.read(cluster);
    const graph = pathIn(query);
    return newestFirst(
      query,
      (before, limit) => readSlow(database, { cluster, graph, before, limit }),
      ({ id }) => id,
    );
  },

  async listOpenRequests({ params, query }, call) {
    const [known, graph] = [await openRequests(call, params.cluster), pathIn(query)];
    const items = known.items.filter(
      (one) => one.graph === (graph ?? one.graph) && one.replica === (query.replica ?? one.replica),
    );
    return { ...known, items };
  },

  async stopRequest({ params: { cluster, id } }, call) {
    const find = async (): Promise<OpenRequestView | undefined> =>
      (await openRequests(call, cluster)).items.find((one) => one.id === id);
    const request = await find();
    if (!request)
      throw new ProblemError('not-found', `No request ${id} is open. It may have ended.`);
    if (request.state === 'abandoned') return { outcome: 'runsOn', message: STOP_WORDS.runsOn };
    if (!request.stoppable)
      throw new ProblemError(
        'conflict',
        'A create, a drop, a schema change or a commit cannot be stopped half way.',
      );
    const { gateway } = request;
    for (
      const end = performance.now() + STOP_WAIT_MS;
      performance.now() < end && !call.signal.aborted;
    ) {
      const outcome = await orderStop(call.database, { cluster, gateway }, { id, by: call.actor });
      if (outcome) return { outcome, message: STOP_WORDS[outcome] };
      await pause(LOOK_MS, call.signal);
    }
    if (!(await find())) return { outcome: 'finished', message: STOP_WORDS.finished };
    throw new ProblemError(
      'timeout',
      `The gateway ${gateway} has not answered. It stops the request when it hears of this.`,
    );
  },

  getGuards: async ({ params, query }, { ledger }) =>
    guardsOf(await ledger.read(params.cluster), graphIn(query)),

  async listGuardedGraphs({ params }, { ledger }) {
    await ledger.read(params.cluster);
    const graphs = ledger.census(params.cluster).byName.map(({ graph }) => graph);
    return {
      items: graphs.flatMap(({ space, name, guards }) => (guards ? { space, name, guards } : [])),
    };
  },

  setGuards: ({ params, query, body }, call) =>
    decideIfWanted(call, params.cluster, (draft) => setGuards(draft, graphIn(query), body)),

  async blockDigest({ params: { cluster, digest }, query }, call) {
    const shape =
      (await readShape(call.database, cluster, digest)) ??
      (await openRequests(call, cluster)).items.find((one) => one.digest === digest)?.shape;
    return decideIfWanted(call, cluster, (draft) =>
      blockDigest(draft, graphIn(query), digest, shape ?? null),
    );
  },

  unblockDigest: ({ params, query }, call) =>
    decideIfWanted(call, params.cluster, (draft) =>
      unblockDigest(draft, graphIn(query), params.digest),
    ),

  runQuery,

  async reportQueries({ params, body }, { ledger, database, leases }) {
    if (!ledger.clusters.has(params.cluster)) await ledger.read(params.cluster);
    return { stop: await keepReport(database, params, body, leases.now()) };
  },
};
