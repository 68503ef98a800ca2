import type { FollowerStatus } from '../../contract/indexes/protection.ts';
import type { DeadLetter, IndexVerify } from '../../contract/indexes/status.ts';
import type { AnyBackend } from '../../contract/schema/spec.ts';
import type { Sql } from '../database.ts';
import { isoText } from '../plain.ts';
import { whyNotDeferredIndex } from './deferrals.ts';
import type { AnyIndex } from './rows.ts';
import { IN_BACKLOG, INDEX_COLUMNS, ofIndex, STATE } from './sql.ts';

export interface IndexStatus extends AnyIndex {
  cluster: string;
  backlog: number;
  /** 0 without a backlog. */
  oldestMs: number;
  deadLetters: number;
  /** The items confirmed so far. What came in is this, the backlog and the dead letters together. */
  done: number;
  lastError: string | null;
  lastErrorAt: string | null;
  refusedAt: string | null;
  /** Nothing has succeeded since the last error. */
  failing: boolean;
  /** Only for an index that an engine owns. */
  whyNotDeferred: string | null;
  /** The live indexers that have its backend. */
  indexers: number;
  createdAt: string;
  verify: IndexVerify | null;
  follower: FollowerStatus | null;
}

/** A quiet log that was read within this time is not behind, or no followed index would ever be idle. */
const ON_TIME = `interval '10 s'`;

/** Indexes that are not dropped. It counts each one's backlog, so call it only every few seconds. */
export function indexStatuses(
  sql: Sql,
  {
    cluster,
    graph,
    name,
    ids,
  }: { cluster?: string; graph?: string; name?: string; ids?: string[] } = {},
): Promise<IndexStatus[]> {
  return sql.query(
    `SELECT ${INDEX_COLUMNS}, i.cluster, i.done::float8, i."lastError", i.failing, work.*,
       ${isoText('i."lastErrorAt"')} AS "lastErrorAt", ${isoText('i."createdAt"')} AS "createdAt",
       ${isoText('i."refusedAt"')} AS "refusedAt",
       (SELECT count(*)::int FROM index_work WHERE state = ${STATE.dead} AND ${ofIndex('i.id')}) AS "deadLetters",
       CASE WHEN i.backend = 'engine' THEN ${whyNotDeferredIndex('i')} END AS "whyNotDeferred",
       (SELECT count(*)::int FROM indexers
        WHERE cluster = i.cluster AND "expiresAt" > now() AND i.backend = ANY(backends)) AS indexers,
       (SELECT to_jsonb(v) - '{index,after,again,told}'::text[] || jsonb_build_object(
                 'requestedAt', ${isoText('"requestedAt"')}, 'startedAt', ${isoText('"startedAt"')},
                 'finishedAt', ${isoText('"finishedAt"')})
        FROM index_verifies v WHERE v.index = i.id) AS verify,
       (SELECT json_build_object(
                 'readTo', ${isoText('"readTo"')}, 'gap', gap, 'gapSince', ${isoText('"gapSince"')}, 'error', error,
                 'lagMs', CASE WHEN "readTo" > now() OR quiet AND "readTo" > now() - ${ON_TIME} THEN 0
                               ELSE round(extract(epoch FROM now() - "readTo") * 1000) END)
        FROM index_followers f WHERE f.graph = i.graph) AS follower
     FROM search_indexes i, LATERAL (
       SELECT count(*)::int AS backlog,
              round(greatest(0, extract(epoch FROM now() - min("queuedAt")) * 1000))::float8 AS "oldestMs"
       FROM index_work WHERE ${IN_BACKLOG} AND ${ofIndex('i.id')}) work
     WHERE i."droppedAt" IS NULL AND ($1::text IS NULL OR i.cluster = $1)
       AND ($2::uuid IS NULL OR i.graph = $2) AND ($3::text IS NULL OR i.name = $3)
       AND ($4::uuid[] IS NULL OR i.id = ANY($4))
     ORDER BY i.graph, i.name`,
    [cluster ?? null, graph ?? null, name ?? null, ids ?? null],
  );
}

export interface LiveIndexer {
  cluster: string;
  id: string;
  backends: AnyBackend[];
}

export function liveIndexers(sql: Sql): Promise<LiveIndexer[]> {
  return sql.query(
    'SELECT cluster, id, backends FROM indexers WHERE "expiresAt" > now() ORDER BY cluster, id',
  );
}

/** `cursor` is digits. Pass the last one as `after` for the next page. */
export function listDeadLetters(
  sql: Sql,
  index: string,
  { after = '0', limit }: { after?: string; limit: number },
): Promise<(DeadLetter & { cursor: string })[]> {
  return sql.query(
    `SELECT element, reason, ${isoText('"queuedAt"')} AS "queuedAt", token::text AS cursor
     FROM index_work WHERE state = ${STATE.dead} AND ${ofIndex('$1')} AND token > $2
     ORDER BY token LIMIT $3`,
    [index, after, limit],
  );
}
