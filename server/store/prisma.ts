import { PrismaPg } from '@prisma/adapter-pg';
import type { Database } from './database.ts';
import { PrismaClient } from './generated/client.ts';

/** Runs typed queries over the database's pool. */
export type WithPrisma = <T>(query: (prisma: PrismaClient) => Promise<T>) => Promise<T>;

export function prismaOn(database: Database): WithPrisma {
  const prisma = new PrismaClient({ adapter: new PrismaPg(database.pool), errorFormat: 'minimal' });
  return (query) => query(prisma);
}
