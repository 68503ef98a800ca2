import type { GraphConfig } from '../contract/schema/spec.ts';
import type { Sql } from './database.ts';
import type { WithPrisma } from './prisma.ts';

export async function keepSecretConfig(
  withPrisma: WithPrisma,
  graph: string,
  config: GraphConfig,
): Promise<void> {
  await withPrisma((prisma) => prisma.secret.create({ data: { graph, config } }));
}

export async function readSecretConfig(
  withPrisma: WithPrisma,
  graph: string,
): Promise<GraphConfig | undefined> {
  const row = await withPrisma((prisma) => prisma.secret.findUnique({ where: { graph } }));
  return row?.config as GraphConfig | undefined;
}

/** A secret is stored just before its graph, so a young one is left alone. */
export async function pruneSecrets(sql: Sql): Promise<void> {
  await sql.query(
    `DELETE FROM secrets WHERE "createdAt" < now() - interval '1 minute'
       AND graph NOT IN (SELECT uid FROM graphs WHERE phase = 'preparing')`,
  );
}
