import { z } from 'zod';
import { SHIELD_HEADER, SHIELD_PATH } from '../../../contract/indexes/shield.ts';
import type { IndexWrites, ReadIndexWrites } from '../../deferral.ts';
import { EngineError } from '../../engine.ts';
import { script } from '../client/script.ts';
import type { Servers } from '../client/servers.ts';
import { isTested } from '../client/version.ts';

const SCRIPT = script('indexes/mixed', 'indexes/writes');
/** An index that hangs holds one of the server's threads for this long. */
const QUESTION = { path: SHIELD_PATH, header: SHIELD_HEADER, patienceMs: 1000 };

const reported = z.object({
  graphs: z.array(
    z.object({
      name: z.string(),
      logged: z.boolean(),
      batchLoading: z.boolean(),
      addresses: z.array(z.object({ backing: z.string(), address: z.string() })),
    }),
  ),
  answers: z.array(z.object({ address: z.string(), shield: z.string().nullable() })),
});

function writesOf({ graphs, answers }: z.infer<typeof reported>): Map<string, IndexWrites> {
  const shields = new Map(answers.map(({ address, shield }) => [address, shield]));
  return new Map(
    graphs.map(({ name, logged, batchLoading, addresses }) => [
      name,
      {
        unlogged: !logged
          ? 'has the transaction log off. `graphwarden index protect` sets tx.log-tx=true'
          : batchLoading
            ? 'is batch loading, which skips the log. Set storage.batch-loading=false, and restart it'
            : null,
        addresses: addresses.map(({ backing, address }) => ({
          address,
          setting: `index.${backing}.hostname`,
          shield: shields.get(address),
        })),
      },
    ]),
  );
}

export function indexWritesReader(servers: Servers): ReadIndexWrites {
  return async (signal) => {
    const tested = (await servers.live()).filter(({ version }) => isTested(version));
    const found = new Map<string, Map<string, IndexWrites>>();
    await Promise.all(
      tested.map(async ({ id, server }) => {
        try {
          found.set(
            id,
            writesOf(await server.run(SCRIPT, QUESTION, reported, { signal, deadlineMs: 10_000 })),
          );
        } catch (error) {
          if (!(error instanceof EngineError)) throw error;
        }
      }),
    );
    return found;
  };
}
