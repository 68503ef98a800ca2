import type { Change, Kind } from '../contract/event.ts';
import type { Position } from '../contract/replica.ts';
import { plain } from './plain.ts';
import type { WithPrisma } from './prisma.ts';

/** Every entity, as of one position. */
export function readSnapshot(
  withPrisma: WithPrisma,
): Promise<{ position: Position; changes: Change[] }> {
  return withPrisma((prisma) =>
    prisma.$transaction(
      async (tables) => {
        const { revision, id } = await tables.head.findFirstOrThrow();
        const rows: Record<Kind, object[]> = {
          cluster: await tables.cluster.findMany(),
          space: await tables.space.findMany(),
          replica: await tables.replica.findMany(),
          gateway: await tables.gateway.findMany(),
          graph: await tables.graph.findMany(),
          binding: await tables.binding.findMany(),
          tombstone: await tables.tombstone.findMany(),
          alert: await tables.alert.findMany(),
        };
        const changes = Object.entries(rows).flatMap(([kind, ofKind]) =>
          ofKind.map((row) => ({ kind, value: plain(row), deleted: false }) as Change),
        );
        return { position: { revision: Number(revision), id }, changes };
      },
      { isolationLevel: 'RepeatableRead', maxWait: 10_000, timeout: 120_000 },
    ),
  );
}
