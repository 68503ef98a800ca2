// A backup is lines of JSON: the migrations and the sequences, and then each table's rows in PostgreSQL's text form.
import { z } from 'zod';
import { StartError } from '../runtime/errors.ts';
import { jsonObject } from '../runtime/json.ts';
import type { Database, Sql } from './database.ts';
import { applyMigrations, migrationsNamed } from './migrate.ts';
import type { Migration } from './migrate.ts';

const ROWS_PER_LINE = 100;

const heading = z.object({
  graphwardenBackup: z.literal(1),
  migrations: z.array(z.string()),
  sequences: z.record(z.string(), z.string()),
});
const rowsLine = z.object({ table: z.string(), rows: z.array(z.string()) });

/** Our tables or sequences are read from the migrations, since the database may hold another program's too. */
function madeBy(migrations: Migration[], kind: 'TABLE' | 'SEQUENCE'): string[] {
  const creates = new RegExp(`(?<=CREATE ${kind} )"\\w+"`, 'g');
  return migrations.flatMap(({ text }) => text.match(creates) ?? []);
}

async function appliedIn(sql: Sql): Promise<string[]> {
  if (!(await sql.query(`SELECT WHERE to_regclass('_prisma_migrations') IS NOT NULL`)).length)
    return [];
  const rows = await sql.query<{ name: string }>(
    'SELECT migration_name AS name FROM _prisma_migrations',
  );
  return rows.map(({ name }) => name);
}

/** Writes one moment of the database, and gives the number of rows. */
export function backUp(
  database: Database,
  write: (line: object) => Promise<void>,
): Promise<number> {
  return database.transaction(async (sql) => {
    await sql.query(`SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY;
      SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 1`);
    const names = await appliedIn(sql);
    if (!names.length) throw new StartError('The database holds nothing of Graphwarden.');
    const migrations = await migrationsNamed(names, 'The database');
    const tables = madeBy(migrations, 'TABLE');
    const used = await sql.query<{ name: string; last: string }>(
      `SELECT relname AS name, last FROM pg_class, pg_sequence_last_value(oid) last
       WHERE relkind = 'S' AND last IS NOT NULL AND oid = ANY (
         $1::text[]::regclass[] || ARRAY(SELECT objid::regclass FROM pg_depend JOIN pg_sequence ON seqrelid = objid
           WHERE refobjid = ANY ($2::text[]::regclass[])))`,
      [madeBy(migrations, 'SEQUENCE'), tables],
    );
    const sequences = Object.fromEntries(used.map(({ name, last }) => [name, last]));
    await write({ graphwardenBackup: 1, migrations: names, sequences });
    let count = 0;
    for (const table of tables) {
      await sql.query(
        `DECLARE backup CURSOR FOR SELECT (whole.*)::text AS row FROM ${table} whole`,
      );
      for (;;) {
        const rows = await sql.query<{ row: string }>(`FETCH ${ROWS_PER_LINE} FROM backup`);
        if (!rows.length) break;
        count += rows.length;
        await write({ table, rows: rows.map(({ row }) => row) });
      }
      await sql.query('CLOSE backup');
    }
    return count;
  });
}

function parsed<T>(form: z.ZodType<T>, line = ''): T {
  const { data } = form.safeParse(jsonObject(line));
  if (!data) throw new StartError('The file is not a backup of Graphwarden.');
  return data;
}

/** Fills a new database, all or nothing, as the release that made the backup had it. Gives the number of rows. */
export function restore(database: Database, lines: AsyncIterator<string>): Promise<number> {
  const next = async (): Promise<string | undefined> => (await lines.next()).value as string;
  return database.transaction(async (sql) => {
    const { migrations: names, sequences } = parsed(heading, await next());
    if ((await appliedIn(sql)).length)
      throw new StartError(
        'Graphwarden has used this database. Restore into a new database or data folder.',
      );
    const migrations = await migrationsNamed(names, 'The backup');
    await applyMigrations(sql, migrations);
    const tables = madeBy(migrations, 'TABLE');
    // A trigger that guards new rows would refuse those that were stored before it.
    for (const table of tables)
      await sql.query(`DELETE FROM ${table}; ALTER TABLE ${table} DISABLE TRIGGER USER`);
    const form = rowsLine.refine(({ table }) => tables.includes(table));
    let count = 0;
    for (let line = await next(); line !== undefined; line = await next()) {
      const { table, rows } = parsed(form, line);
      await sql.query(`INSERT INTO ${table} SELECT * FROM unnest($1::text[]::${table}[])`, [rows]);
      count += rows.length;
    }
    for (const table of tables)
      await sql.query(`ALTER TABLE ${table} ENABLE TRIGGER USER; ANALYZE ${table}`);
    for (const sequence of Object.entries(sequences))
      await sql.query('SELECT setval(quote_ident($1), $2)', sequence);
    return count;
  });
}
