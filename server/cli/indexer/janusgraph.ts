import { janusgraphFollow } from '../../engines/janusgraph/follow.ts';
import { surveyWrites } from '../../engines/janusgraph/index-writes.ts';
import { Servers } from '../../engines/janusgraph/servers.ts';
import { janusgraphSource } from '../../engines/janusgraph/source.ts';
import { reviewDeferrals } from '../../indexer/deferral/review.ts';
import { Catalog } from '../../indexer/engine/catalog.ts';
import { engineDocuments } from '../../indexer/engine/documents.ts';
import { followLogs } from '../../indexer/follow/follower.ts';
import { UsageError } from '../../runtime/errors.ts';
import { EngineIndexes } from '../../search/opensearch/engine-indexes.ts';
import { openSearchSettings } from '../opensearch-settings.ts';
import { engineCredentials } from '../login-flags.ts';
import type { Wiring } from './engines.ts';

export const wireJanusgraph: Wiring = (flags, { signal, log }) => {
  const { cluster } = flags;
  const credentials = engineCredentials(flags);
  const openSearch = openSearchSettings(process.env);
  if (!openSearch) {
    throw new UsageError(
      "Set GRAPHWARDEN_OPENSEARCH_URL to the OpenSearch that holds JanusGraph's mixed indexes, and not to a shield.",
    );
  }
  return Promise.resolve((sql) => {
    const servers = new Servers(sql, cluster, credentials);
    const source = janusgraphSource(servers);
    const indexes = new EngineIndexes(openSearch);
    const catalog = new Catalog({ sql, source, indexes, signal }, cluster, log);
    const follow = janusgraphFollow(servers, signal);
    return {
      backends: { engine: engineDocuments(source, indexes, (graph) => catalog.lookAgain(graph)) },
      tasks: [
        (): Promise<void> => catalog.run(),
        (): Promise<void> =>
          reviewDeferrals({ sql, cluster, survey: surveyWrites(servers), log }, signal),
        (): Promise<void> => followLogs({ sql, follow, log, signal }, cluster),
      ],
      close(): Promise<void> {
        servers.close();
        return indexes.close();
      },
    };
  });
};
