/** The place that each graph's log has been read to. Indexers lease a graph for each read; only `step` fences them. */
import { randomUUID } from 'node:crypto';
import type { LogGap } from '../../contract/indexes/protection.ts';
import { asMessage } from '../../contract/names.ts';
import type { Sql } from '../database.ts';
import { isObserved } from '../published.ts';
import { fullyDeferred } from './deferrals.ts';
import { writtenInsert } from './enqueue.ts';
import type { EngineIndex } from './rows.ts';
import { INDEX_COLUMNS, later } from './sql.ts';

const FOLLOWED = `i.backend = 'engine' AND i."droppedAt" IS NULL`;

const ms = (time: string): string => `floor(extract(epoch FROM ${time}) * 1000)::float8`;

/**
 * Gives each graph with an engine's index a follower, and ends those of graphs that are gone. A graph
 * keeps its place while it has no index, or its next one would start from the graph's beginning.
 */
export async function enrolFollowers(sql: Sql, cluster: string): Promise<void> {
  await sql.query(
    `WITH ended AS (
       DELETE FROM index_followers f WHERE cluster = $1 AND NOT EXISTS (SELECT FROM graphs WHERE uid = f.graph))
     INSERT INTO index_followers (graph, cluster, step)
     SELECT uid, $1, gen_random_uuid() FROM graphs g
     WHERE cluster = $1 AND EXISTS (SELECT FROM search_indexes i WHERE i.graph = g.uid AND ${FOLLOWED})
       AND NOT EXISTS (SELECT FROM index_followers WHERE graph = g.uid)
     ORDER BY uid ON CONFLICT DO NOTHING`,
    [cluster],
  );
}

/**
 * Leases the graphs that have been due longest, but for those that the caller is `busy` with. One that is due
 * later than any lease could end counts as due now, as the database's clock must have stepped back.
 */
export async function leaseFollowers(
  sql: Sql,
  cluster: string,
  { limit, leaseMs, busy }: { limit: number; leaseMs: number; busy: string[] },
): Promise<string[]> {
  const rows = await sql.query<{ graph: string }>(
    `UPDATE index_followers SET "dueAt" = ${later('$3')}
     WHERE graph = ANY(ARRAY(
       SELECT graph FROM index_followers f
       WHERE cluster = $1 AND "dueAt" NOT BETWEEN now() AND ${later('$3')} + interval '1 s' AND graph <> ALL($4)
         AND EXISTS (SELECT FROM search_indexes i WHERE i.graph = f.graph AND ${FOLLOWED})
         AND EXISTS (SELECT FROM graphs WHERE uid = f.graph AND phase = 'published')
       ORDER BY "dueAt" LIMIT $2 FOR UPDATE SKIP LOCKED))
     RETURNING graph`,
    [cluster, limit, leaseMs, busy],
  );
  return rows.map(({ graph }) => graph);
}

/** Notes that an indexer is to turn the graph's log on, and says whether that is new. */
export async function askForLog(sql: Sql, cluster: string, graph: string): Promise<boolean> {
  const asked = await sql.query(
    `INSERT INTO index_followers AS f (graph, cluster, step, "logAsked") VALUES ($2, $1, gen_random_uuid(), true)
     ON CONFLICT (graph) DO UPDATE SET "logAsked" = true WHERE NOT f."logAsked" RETURNING 1`,
    [cluster, graph],
  );
  return asked.length > 0;
}

/** The graphs whose log is to be turned on. `off`: their follower still knows of a server without it. */
export function logsAskedFor(
  sql: Sql,
  cluster: string,
): Promise<{ uid: string; name: string; off: boolean }[]> {
  return sql.query(
    `SELECT uid, name, coalesce(gap ->> 'reason' = 'logDisabled', false) AS off
     FROM index_followers f JOIN graphs g ON uid = graph WHERE f.cluster = $1 AND "logAsked" AND phase = 'published'
       AND NOT ${isObserved('$1')}`,
    [cluster],
  );
}

export async function noteLogOn(sql: Sql, graph: string): Promise<void> {
  await sql.query('UPDATE index_followers SET "logAsked" = false WHERE graph = $1', [graph]);
}

export interface FollowedIndex extends EngineIndex {
  modeSetAt: number;
  shielded: boolean;
}

/** Times are milliseconds, by the database's clock. */
export interface Follower<Memory> {
  graph: string;
  step: string;
  memory: Memory | null;
  now: number;
  knownAt: number;
  /** Its cluster may only be looked at. */
  observed: boolean;
  indexes: FollowedIndex[];
}

export async function readFollower<Memory>(
  sql: Sql,
  graph: string,
): Promise<Follower<Memory> | undefined> {
  const [follower] = await sql.query<Follower<Memory>>(
    `SELECT graph, step, memory, ${ms('now()')} AS now, ${ms('g."createdAt"')} AS "knownAt",
       ${isObserved('g.cluster')} AS observed,
       (SELECT coalesce(json_agg(one ORDER BY id), '[]') FROM (
          SELECT ${INDEX_COLUMNS}, ${ms('i."modeSetAt"')} AS "modeSetAt", ${fullyDeferred('i')} AS shielded
          FROM search_indexes i WHERE i.graph = $1 AND ${FOLLOWED}) one) AS indexes
     FROM index_followers JOIN graphs g ON uid = graph WHERE graph = $1`,
    [graph],
  );
  return follower;
}

export interface Move {
  memory: object;
  /** Null when the log is not read. */
  readTo: number | null;
  quiet: boolean;
  gap: LogGap | null;
  /** When the graph's next read is due. */
  dueMs: number;
}

/** Distinct pairs of an index's id and an element. */
export type Work = (readonly [string, string])[];

type Place = Pick<Follower<unknown>, 'graph' | 'step'>;

/** Changes a follower that is still at `step`, and queues `work` with it, as writes: those go ahead of fills and repairs. */
async function change(
  sql: Sql,
  { graph, step }: Place,
  work: Work,
  assignments: string,
  values: unknown[],
): Promise<boolean> {
  const changed = await sql.query(
    `WITH changed AS (UPDATE index_followers SET ${assignments} WHERE graph = $1 AND step = $2 RETURNING 1),
     given AS (SELECT * FROM unnest($3::uuid[], $4::text[]) given(index, element)
       WHERE index IN (SELECT id FROM search_indexes i WHERE i.graph = $1 AND ${FOLLOWED})),
     queued AS (${writtenInsert('given WHERE EXISTS (SELECT FROM changed)')})
     SELECT FROM changed`,
    [graph, step, work.map(([index]) => index), work.map(([, element]) => element), ...values],
  );
  return changed.length > 0;
}

/** Queues `work` and moves the follower in one statement, and gives its new step. It does neither if another has moved it. */
export async function moveFollower(
  sql: Sql,
  place: Place,
  work: Work,
  { memory, readTo, quiet, gap, dueMs }: Move,
): Promise<string | undefined> {
  const step = randomUUID();
  const moved = await change(
    sql,
    place,
    work,
    `step = $5, memory = $6, "readTo" = to_timestamp($7::float8 / 1000), quiet = $8, gap = $9, error = NULL,
     "gapSince" = CASE WHEN $9::jsonb IS NOT NULL THEN coalesce("gapSince", now()) END, "dueAt" = ${later('$10')}`,
    [step, JSON.stringify(memory), readTo, quiet, gap && JSON.stringify(gap), dueMs],
  );
  return moved ? step : undefined;
}

/** Queues part of what a move will stand for, and renews the lease. It does neither if another has moved it. */
export function queueAhead(sql: Sql, place: Place, work: Work, leaseMs: number): Promise<boolean> {
  return change(sql, place, work, `"dueAt" = ${later('$5')}`, [leaseMs]);
}

export async function recordFollowError(
  sql: Sql,
  graph: string,
  error: string,
  dueMs: number,
): Promise<void> {
  await sql.query(
    `UPDATE index_followers SET error = $2, quiet = false, "dueAt" = ${later('$3')} WHERE graph = $1`,
    [graph, asMessage(error), dueMs],
  );
}
