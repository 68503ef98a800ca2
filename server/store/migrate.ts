import { createHash, randomUUID } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { StartError } from '../runtime/errors.ts';
import type { Database, Sql } from './database.ts';

const FOLDER = new URL('../../prisma/migrations/', import.meta.url);
const LOCK = 7400_7401;

/** Prisma's own table, so that its tools see what has been applied. */
const CREATE_TABLE = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

export interface Migration {
  name: string;
  text: string;
}

async function readMigrations(): Promise<Migration[]> {
  const entries = await readdir(FOLDER, { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
  return Promise.all(
    names.sort().map(async (name) => {
      const text = await readFile(new URL(`${name}/migration.sql`, FOLDER), 'utf8');
      // A checkout with Windows line ends must have the same checksums.
      return { name, text: text.replaceAll('\r\n', '\n') };
    }),
  );
}

function refuseNewer(known: Migration[], names: string[], holder: string): void {
  const newer = names.find((name) => !known.some((one) => one.name === name));
  if (newer)
    throw new StartError(
      `${holder} has the migration ${newer}, which this release does not know. Use the release that wrote it, or a later one.`,
    );
}

/** The migrations with these names, which `holder` has. */
export async function migrationsNamed(names: string[], holder: string): Promise<Migration[]> {
  const migrations = await readMigrations();
  refuseNewer(migrations, names, holder);
  return migrations.filter(({ name }) => names.includes(name));
}

/** Applies what is missing, all or nothing. Any number of processes may call it at once. */
export async function migrate(database: Database): Promise<void> {
  const migrations = await readMigrations();
  await database.transaction((sql) => applyMigrations(sql, migrations));
}

export async function applyMigrations(sql: Sql, migrations: Migration[]): Promise<void> {
  await sql.query('SELECT pg_advisory_xact_lock($1)', [LOCK]);
  await sql.query(CREATE_TABLE);
  const applied = await sql.query<{ name: string; checksum: string }>(
    'SELECT migration_name AS name, checksum FROM _prisma_migrations',
  );
  refuseNewer(
    migrations,
    applied.map(({ name }) => name),
    'The database',
  );
  for (const { name, text } of migrations) {
    const checksum = createHash('sha256').update(text).digest('hex');
    const known = applied.find((migration) => migration.name === name);
    if (known?.checksum === checksum) continue;
    if (known) {
      throw new StartError(
        `The database has another version of the migration ${name}. Use the release that wrote it, or a new database.`,
      );
    }
    await sql.query(text);
    await sql.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
         VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), checksum, name],
    );
  }
}
