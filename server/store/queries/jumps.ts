import { OTHER } from '../../contract/queries/requests.ts';
import type { Sql } from '../database.ts';
import { FINE_KEPT_MS, stepFor, stepStart } from './tallies.ts';

const JUMP = {
  leastRequests: 20,
  slowerFactor: 4,
  slowerMs: 100,
  moreErrors: 0.25,
  usualBeforeMs: 5 * 60_000,
};

/** A digest on one graph, in this minute and the last, and in the hour before. */
export interface Jump {
  cluster: string;
  graph: string;
  digest: string;
  shape: string;
  meanMs: number;
  usualMs: number;
  errorShare: number;
  usualErrorShare: number;
  slower: boolean;
}

/** For each graph, the digest whose jump costs the most time. */
export function readJumps(sql: Sql, now: number): Promise<Jump[]> {
  const stepMs = stepFor('digest', 0);
  const sums = (from: string, to: string): string =>
    `SELECT cluster, graph, subject, sum(count) AS count, sum("totalMs") / sum(count) AS mean, sum(errors) / sum(count) AS errors
     FROM query_tallies WHERE "stepMs" = ${stepMs} AND kind = 'digest' AND at >= ${from} AND at < ${to} AND subject <> '${OTHER}'
     GROUP BY 1, 2, 3 HAVING sum(count) >= ${JUMP.leastRequests}`;
  const slower = `(late.mean > ${JUMP.slowerFactor} * usual.mean AND late.mean > usual.mean + ${JUMP.slowerMs})`;
  return sql.query(
    `SELECT DISTINCT ON (cluster, graph) cluster, graph, digest, shape, ${slower} AS slower,
       late.mean AS "meanMs", usual.mean AS "usualMs", late.errors AS "errorShare", usual.errors AS "usualErrorShare"
     FROM (${sums('$1', "'infinity'")}) late JOIN (${sums('$2', '$3')}) usual USING (cluster, graph, subject)
       JOIN query_shapes USING (cluster)
     WHERE digest = subject AND (${slower} OR late.errors > usual.errors + ${JUMP.moreErrors})
     ORDER BY cluster, graph, late.count * late.mean DESC, digest`,
    [stepMs, FINE_KEPT_MS, JUMP.usualBeforeMs].map((ms) => stepStart(now - ms, stepMs)),
  );
}
