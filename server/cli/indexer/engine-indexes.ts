import { engineNamed } from '../../engines/list.ts';
import { loadRole } from '../../engines/roles.ts';
import { reviewDeferrals } from '../../indexer/deferral/review.ts';
import { Catalog } from '../../indexer/engine/catalog.ts';
import { engineDocuments } from '../../indexer/engine/documents.ts';
import { keepUp } from '../../indexer/engine/upkeep.ts';
import { followLogs } from '../../indexer/follow/follower.ts';
import { UsageError } from '../../runtime/errors.ts';
import { EngineIndexes } from '../../search/opensearch/engine-indexes.ts';
import { openSearchSettings } from '../opensearch-settings.ts';
import { engineCredentials } from '../login-flags.ts';
import type { Wiring } from './wiring.ts';

/** For indexes that the engine writes, and the indexer checks and repairs. */
export const wireEngineIndexes: Wiring = async (flags, { signal, log }) => {
  const { cluster, engine } = flags;
  const credentials = engineCredentials(flags);
  const openSearch = openSearchSettings(process.env);
  if (!openSearch) {
    throw new UsageError(
      `Set GRAPHWARDEN_OPENSEARCH_URL to the OpenSearch that holds ${engineNamed(engine)?.title}'s mixed indexes, and not to a shield.`,
    );
  }
  const readersOf = await loadRole(engine, 'indexes');
  return (sql) => {
    const readers = readersOf({ sql, cluster, credentials }, signal);
    const { source, follow, readWrites, turnLogOn } = readers;
    const indexes = new EngineIndexes(openSearch);
    const catalog = new Catalog({ sql, source, indexes, signal }, cluster, log);
    return {
      backends: {
        engine: engineDocuments(source, indexes, (graph) => catalog.lookAgain(graph), log),
      },
      tasks: [
        (): Promise<void> => catalog.run(),
        (): Promise<void> =>
          keepUp({ sql, cluster, turnLogOn, log, everyMs: flags.routineEvery }, signal),
        (): Promise<void> => reviewDeferrals({ sql, cluster, readWrites, log }, signal),
        (): Promise<void> => followLogs({ sql, follow, log, signal }, cluster),
      ],
      close(): Promise<void> {
        readers.close();
        return indexes.close();
      },
    };
  };
};
