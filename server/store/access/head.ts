import type { Database, Sql } from '../database.ts';

/** Changes of tokens and sessions run one at a time, and each tells every keyring to read them again. */
export function changeAccess<T>(database: Database, change: (sql: Sql) => Promise<T>): Promise<T> {
  return database.transaction(async (sql) => {
    await sql.query('UPDATE access_head SET version = gen_random_uuid()');
    return change(sql);
  });
}
