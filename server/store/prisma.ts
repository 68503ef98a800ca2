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
