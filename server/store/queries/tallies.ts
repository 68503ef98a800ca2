import { limits } from '../../contract/limits.ts';
import { OTHER } from '../../contract/queries/requests.ts';
import type { DigestTally, QueryWindow } from '../../contract/queries/requests.ts';
import { addTally, emptyTally } from '../../contract/queries/tally.ts';
import type { Tally } from '../../contract/queries/tally.ts';
import type { Sql } from '../database.ts';
import { isoText } from '../plain.ts';

export type Kind = 'digest' | 'graph' | 'replica' | 'cluster';

/** Each tally is added to a fine step, which is kept for an hour, and to a coarse one, which is kept for a day. */
const FINE_MS = { digest: 60_000, graph: 10_000, replica: 10_000, cluster: 10_000 };
const COARSE_MS = 15 * 60_000;
export const FINE_KEPT_MS = 3_600_000;

export function stepFor(kind: Kind, spanMs: number): number {
  return spanMs <= FINE_KEPT_MS ? FINE_MS[kind] : COARSE_MS;
}

export function stepStart(ms: number, stepMs: number): string {
  return new Date(ms - (ms % stepMs)).toISOString();
}

type Row = Tally & { kind: Kind; subject: string; graph: string; caller: string };

function rowsOf({ digests, replicas }: QueryWindow): Row[] {
  const rows = new Map<string, Row>();
  const add = (more: Tally, kind: Kind, subject = '', graph = '', caller = ''): void => {
    const key = JSON.stringify([kind, subject, graph, caller]);
    const row = rows.get(key) ?? { kind, subject, graph, caller, ...emptyTally() };
    addTally(row, more);
    rows.set(key, row);
  };
  for (const one of digests) {
    add(one, 'digest', one.digest, one.graph, one.caller);
    add(one, 'graph', one.graph);
    add(one, 'cluster');
  }
  for (const one of replicas) add(one, 'replica', one.replica);
  return [...rows.values()];
}

const SUMS = ['count', 'errors', '"totalMs"', 'bytes'];

/** Rows are written in one order, so that two coordinators cannot deadlock. */
export async function addWindow(
  sql: Sql,
  cluster: string,
  window: QueryWindow,
  at: number,
): Promise<void> {
  const rows = rowsOf(window).flatMap((row) =>
    [FINE_MS[row.kind], COARSE_MS].map((stepMs) => ({
      ...row,
      cluster,
      stepMs,
      at: stepStart(at, stepMs),
    })),
  );
  await sql.query(
    `INSERT INTO query_tallies AS kept SELECT * FROM json_populate_recordset(NULL::query_tallies, $1) ORDER BY 2, 3, 4, 5, 6
     ON CONFLICT ON CONSTRAINT query_tallies_pkey DO UPDATE SET
       ${SUMS.map((sum) => `${sum} = kept.${sum} + excluded.${sum}`).join()},
       histogram = ARRAY(SELECT coalesce(a, 0) + coalesce(b, 0)
         FROM unnest(kept.histogram, excluded.histogram) WITH ORDINALITY AS bucket(a, b, place) ORDER BY place)`,
    [JSON.stringify(rows)],
  );
  const shapes = window.digests
    .filter(({ digest }) => digest !== OTHER)
    .map(({ digest, shape }) => ({ digest, shape }));
  await sql.query(
    `INSERT INTO query_shapes AS kept
     SELECT DISTINCT ON (digest) $1, digest, shape, $3::timestamptz FROM json_to_recordset($2) AS seen(digest text, shape text) ORDER BY digest
     ON CONFLICT (cluster, digest) DO UPDATE SET at = excluded.at WHERE kept.at < excluded.at`,
    [cluster, JSON.stringify(shapes), stepStart(at, COARSE_MS)],
  );
}

export interface Span {
  cluster: string;
  stepMs: number;
  from: string;
}

export function readSeries(
  sql: Sql,
  { cluster, stepMs, from }: Span,
  kind: Kind,
  subject: string,
): Promise<(Tally & { at: string })[]> {
  return sql.query(
    `SELECT ${isoText('at')} AS at, ${SUMS.join()}, histogram FROM query_tallies
     WHERE cluster = $1 AND "stepMs" = $2 AND at >= $3 AND kind = $4 AND subject = $5 ORDER BY 1`,
    [cluster, stepMs, from, kind, subject],
  );
}

const ORDERS = {
  totalMs: 'sum("totalMs")',
  count: 'sum(count)',
  errors: 'sum(errors)',
  meanMs: 'sum("totalMs") / sum(count)',
  bytes: 'sum(bytes)',
};

/** Histograms are added up for the chosen rows alone. */
export function readDigests(
  sql: Sql,
  { cluster, stepMs, from }: Span,
  filter: { graph?: string; digest?: string; sort: keyof typeof ORDERS; limit: number },
): Promise<(DigestTally & { total: number })[]> {
  const within = `cluster = $1 AND kind = 'digest' AND "stepMs" = $2 AND at >= $3`;
  return sql.query(
    `SELECT subject AS digest, graph, caller, ${SUMS.join()}, total,
       coalesce((SELECT shape FROM query_shapes WHERE cluster = $1 AND digest = subject), '') AS shape,
       ARRAY(SELECT sum(held)::float8 FROM query_tallies, unnest(histogram) WITH ORDINALITY AS bucket(held, place)
         WHERE ${within} AND (subject, graph, caller) = (top.subject, top.graph, top.caller)
         GROUP BY place ORDER BY place) AS histogram
     FROM (SELECT subject, graph, caller, ${SUMS.map((sum) => `sum(${sum}) AS ${sum}`).join()},
         ${ORDERS[filter.sort]} AS rank, (count(*) OVER ())::int AS total
       FROM query_tallies WHERE ${within} AND graph = coalesce($4, graph) AND subject = coalesce($5, subject)
       GROUP BY 1, 2, 3 ORDER BY rank DESC, 1, 2, 3 LIMIT $6) top
     ORDER BY rank DESC, 1, 2, 3`,
    [cluster, stepMs, from, filter.graph ?? null, filter.digest ?? null, filter.limit],
  );
}

export async function readShape(sql: Sql, cluster: string, digest: string): Promise<string | null> {
  const [row] = await sql.query<{ shape: string }>(
    'SELECT shape FROM query_shapes WHERE cluster = $1 AND digest = $2',
    [cluster, digest],
  );
  return row?.shape ?? null;
}

export async function pruneTallies(sql: Sql, now: number): Promise<void> {
  const ago = (ms: number): string => new Date(now - ms).toISOString();
  await sql.query(
    `WITH shapes AS (DELETE FROM query_shapes WHERE at < $3)
     DELETE FROM query_tallies WHERE ctid = ANY(ARRAY(SELECT ctid FROM query_tallies
       WHERE "stepMs" = ANY($1) AND at < $2 OR "stepMs" = ${COARSE_MS} AND at < $3 LIMIT 50000 FOR UPDATE SKIP LOCKED))`,
    [
      Object.values(FINE_MS),
      ago(FINE_KEPT_MS + FINE_MS.digest),
      ago(limits.queriesKeptMs + COARSE_MS),
    ],
  );
}
