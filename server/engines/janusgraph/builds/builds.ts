import { z } from 'zod';
import type { GraphSize } from '../../../contract/graph.ts';
import type { IndexWork } from '../../../contract/operation.ts';
import { withDeadline } from '../../../runtime/pause.ts';
import type { GraphRef, IndexAdmin, Piece } from '../../engine.ts';
import type { Peers } from '../client/peers.ts';
import { scriptCall } from '../client/script-call.ts';
import type { Server } from '../client/server.ts';
import { callOffRegistrations, registerAgain, strangersIn } from '../instances/instances.ts';

/** An instance reads the management log every 5 s, once for the change and once for the answers. */
const REGISTER_AGAIN_MS = 20_000;
/** A program that embeds JanusGraph has then heard that the index is disabled. */
const DISABLED_MS = 6000;
/** A transaction that stays open for this long is named. For that long, it is rolled back if an operator asks. */
const WATCH_MS = { name: 3000, rollBack: 10_000 };
const PAGE = { first: 100, most: 5000, ms: 1000 };
const CALL_OFF_MS = 5000;
const SAMPLE_ROWS = 2000;
const GONE = { state: 'refused', why: 'The graph no longer has the index.' } as const;

interface Subject {
  graph: string;
  index: string;
}

const status = z
  .object({
    statuses: z.array(z.string()),
    instances: z.int(),
    unheard: z.int().nullable(),
    filling: z.boolean(),
  })
  .nullable();
const readStatus = scriptCall<Subject, z.infer<typeof status>>(
  ['instances/registry', 'builds/find', 'builds/status'],
  status,
);
const watchTransactions = scriptCall<{ graph: string; watchMs: number; rollBack: boolean }, number>(
  ['builds/transactions'],
  z.int(),
);
const page = z.union([
  z.object({ refusal: z.string() }),
  z.object({ read: z.int(), next: z.string().nullable(), share: z.number().nullable() }),
]);
const fillPage = scriptCall<
  Subject & { after: string | null; limit: number },
  z.infer<typeof page>
>(['builds/find', 'indexes/rows', 'builds/fill'], page, { deadlineMs: 120_000 });
const empty = scriptCall<Subject, number | null>(
  ['graphs/records', 'schema/index-names', 'builds/find', 'builds/empty'],
  z.int().nullable(),
);
const switchIndex = scriptCall<Subject & { step: string; goal: string }, null>(
  ['builds/find', 'builds/switch'],
  z.null(),
  { writes: true },
);
const estimate = scriptCall<{ graph: string; limit: number }, number | null>(
  ['builds/find', 'indexes/rows', 'builds/measure'],
  z.int().nullable(),
);

/** A build of any index reads every vertex. */
export async function measure(
  server: Server,
  { name }: GraphRef,
  signal: AbortSignal,
): Promise<GraphSize> {
  const vertices = await estimate(server, { graph: name, limit: SAMPLE_ROWS }, signal);
  return { vertices, edges: vertices };
}

/** Why not every instance may have heard of an index, as sentences. */
async function holdUps(
  peers: Peers,
  graph: string,
  rollBack: boolean,
  signal: AbortSignal,
): Promise<string[]> {
  const watchMs = rollBack ? WATCH_MS.rollBack : WATCH_MS.name;
  const { answers } = await peers.onEachRunning(async (server) => {
    const open = await watchTransactions(server, { graph, watchMs, rollBack }, signal);
    return open
      ? `${server.url} has ${open === 1 ? 'a transaction that stays' : `${open} transactions that stay`} open.`
      : [];
  }, signal);
  const strangers = (await strangersIn(peers, graph, signal)).map(({ id }) => id).join(', ');
  return [
    ...answers.flat(),
    ...(strangers ? [`No running server claims the instances ${strangers}.`] : []),
  ];
}

const INSTALLED = 'It is INSTALLED until every open instance has heard of it.';

/** The cursor is when the registration began, and what held up the one before. */
async function register(
  peers: Peers,
  graph: string,
  index: IndexWork,
  signal: AbortSignal,
): Promise<Piece> {
  const found = await readStatus(peers.self, { graph, index: index.name }, signal);
  if (!found) return GONE;
  if (!found.statuses.includes('INSTALLED')) return { state: 'done' };
  let [began, heldUp] = JSON.parse(index.cursor ?? '[]') as [number?, string?];
  const overdue = began !== undefined && Date.now() - began > REGISTER_AGAIN_MS;
  // An instance gives up waiting for its transactions after a minute, and then never answers.
  if (overdue || found.unheard === null) await registerAgain(peers, graph, index.name, signal);
  if (overdue || (index.force && began === undefined)) {
    const causes = await holdUps(peers, graph, index.force, signal);
    heldUp = causes.length ? [INSTALLED, ...causes].join(' ') : undefined;
  }
  if (overdue || began === undefined) began = Date.now();
  const done = Math.max(0, found.instances - (found.unheard ?? found.instances));
  return {
    state: 'going',
    done,
    total: found.instances,
    cursor: JSON.stringify([began, heldUp]),
    heldUp,
  };
}

/** The cursor is the last row, and how many the next page has, so that each takes about a second. */
async function fill(
  server: Server,
  graph: string,
  index: IndexWork,
  signal: AbortSignal,
): Promise<Piece> {
  const [after = null, limit = PAGE.first] = JSON.parse(index.cursor ?? '[]') as [string?, number?];
  const began = performance.now();
  const found = await fillPage(server, { graph, index: index.name, after, limit }, signal);
  if ('refusal' in found) return { state: 'refused', why: found.refusal };
  const done = index.done + found.read;
  if (found.next === null) return { state: 'done', done };
  const scale = Math.min(2, PAGE.ms / (performance.now() - began));
  const next = Math.max(10, Math.min(PAGE.most, Math.round(limit * scale)));
  const total = found.share ? Math.round(done / found.share) : null;
  return { state: 'going', done, total, cursor: JSON.stringify([found.next, next]) };
}

async function discard(
  server: Server,
  graph: string,
  index: IndexWork,
  signal: AbortSignal,
): Promise<Piece> {
  const cursor = index.cursor ?? String(Date.now());
  if (Date.now() - Number(cursor) < DISABLED_MS) return { state: 'going', cursor };
  const done = await empty(server, { graph, index: index.name }, signal);
  return done === null ? { state: 'done' } : { state: 'going', done, cursor };
}

/** `requireTested` fails on a version whose internals are not known. */
export function indexAdmin(
  peers: Peers,
  requireTested: (signal: AbortSignal) => Promise<void>,
): IndexAdmin {
  const { self } = peers;
  const guarded =
    <On>(
      on: On,
      step: (on: On, graph: string, index: IndexWork, signal: AbortSignal) => Promise<Piece>,
    ): IndexAdmin['work']['filling'] =>
    ({ name }, index, signal) =>
      requireTested(signal).then(() => step(on, name, index, signal));
  return {
    work: {
      registering: guarded(peers, register),
      filling: guarded(self, fill),
      stopping: () => Promise.resolve({ state: 'done' }),
      emptying: guarded(self, discard),
    },
    async switch({ name: graph }, { name: index, step, goal }, signal) {
      await requireTested(signal);
      // Other changes wait for this one, so it does not wait long for a server that hangs.
      if (step === 'disabling')
        await withDeadline(CALL_OFF_MS, signal, (within) =>
          callOffRegistrations(peers, graph, index, within),
        ).catch(() => undefined);
      await switchIndex(self, { graph, index, step, goal }, signal);
    },
    async whyStuck({ name: graph }, index, signal) {
      await requireTested(signal);
      const { answers } = await peers.onEachRunning(
        (server) => readStatus(server, { graph, index }, signal),
        signal,
      );
      const [found] = answers;
      if (!found || answers.some((one) => one?.filling)) return undefined;
      if (!found.statuses.includes('INSTALLED')) return 'It is REGISTERED, and no job fills it.';
      return [INSTALLED, ...(await holdUps(peers, graph, false, signal))].join(' ');
    },
  };
}
