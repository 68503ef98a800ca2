import { kind as kinds } from '../contract/event.ts';
import type { Change } from '../contract/event.ts';
import type { Position } from '../contract/replica.ts';
import type { Database } from './database.ts';
import { plain } from './plain.ts';

const PAGE = 2000;
/** The driver gives a bigint as text. */
const REVISIONS = ['revision', 'generationRevision'];

/**
 * Gives `take` every entity, as of the position that it returns. It reads a page at a time, since all the
 * rows at once would take several times the memory of the state that is made from them.
 */
export function readSnapshot(
  database: Database,
  take: (change: Change) => void,
): Promise<Position> {
  return database.transaction(async (sql) => {
    await sql.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY');
    const [head] = await sql.query<Position>('SELECT revision::float8, id FROM head');
    if (!head) throw new Error('The table "head" is empty. Restore the database from a backup.');
    for (const kind of kinds.options) {
      await sql.query(`DECLARE ${kind}_rows NO SCROLL CURSOR FOR SELECT * FROM ${kind}s`);
      for (let more = true; more;) {
        const rows = await sql.query<Record<string, unknown>>(`FETCH ${PAGE} FROM ${kind}_rows`);
        for (const row of rows) {
          for (const column of REVISIONS) if (column in row) row[column] = Number(row[column]);
          take({ kind, value: plain(row), deleted: false } as Change);
        }
        more = rows.length === PAGE;
      }
    }
    return head;
  });
}
