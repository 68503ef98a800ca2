import { PrismaPg } from '@prisma/adapter-pg';
import { DatabaseAwayError } from './database.ts';
import type { Database } from './database.ts';
import { Prisma, PrismaClient } from './generated/client.ts';

/** Runs typed queries over the database's pool, and fails as `Database` does when it gets no answer. */
export type WithPrisma = <T>(query: (prisma: PrismaClient) => Promise<T>) => Promise<T>;

export function prismaOn(database: Database): WithPrisma {
  const prisma = new PrismaClient({ adapter: new PrismaPg(database.pool), errorFormat: 'minimal' });
  return async (query) => {
    try {
      return await query(prisma);
    } catch (error) {
      throw error instanceof Prisma.PrismaClientValidationError
        ? error
        : new DatabaseAwayError(error);
    }
  };
}

/** A row as the contract has it: times as ISO text, and revisions as numbers. */
export function plain<T>(row: object): T {
  const fields = Object.entries(row).map(([name, value]: [string, unknown]) => {
    if (value instanceof Date) return [name, value.toISOString()];
    return [name, typeof value === 'bigint' ? Number(value) : value];
  });
  return Object.fromEntries(fields) as T;
}
