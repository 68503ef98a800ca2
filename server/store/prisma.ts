import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import type { Database } from './database.ts';
import { PrismaClient } from './generated/client.ts';

/** Runs typed queries on the database. */
export type WithPrisma = <T>(query: (prisma: PrismaClient) => Promise<T>) => Promise<T>;

/** Prisma names a schema in every statement, and takes the time zone for UTC. Neither need be so. */
async function clientOn(database: Database): Promise<PrismaClient> {
  const [{ schema } = {}] = await database.query<{ schema?: string }>(
    `SELECT nspname AS schema FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
     WHERE pg_class.oid = 'events'::regclass`,
  );
  const query = (statement: pg.QueryConfig): Promise<pg.QueryResult> =>
    database.transaction(async (sql) => {
      await sql.query(`SET LOCAL TIME ZONE 'UTC'`);
      return sql.run(statement);
    });
  const adapter = new PrismaPg(Object.assign(new pg.Pool(), { query }), { schema });
  return new PrismaClient({ adapter, errorFormat: 'minimal' });
}

export function prismaOn(database: Database): WithPrisma {
  let prisma: PrismaClient | undefined;
  return async (query) => query((prisma ??= await clientOn(database)));
}
