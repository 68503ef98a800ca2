import { loadRole } from '../../engines/roles.ts';
import { ownDocuments } from '../../indexer/own-documents.ts';
import { keepSheddingTerms } from '../../search/postgres/rebuild.ts';
import { connectSearch } from '../search-backends.ts';
import type { Wiring } from './wiring.ts';

/** For indexes that only the indexer writes. */
export const wireOwnIndexes: Wiring = async ({ engine, connections }, { log, signal }) => {
  const search = connectSearch(log, connections);
  const sourceOf = await loadRole(engine, 'source');
  return (database) => {
    const source = sourceOf(database);
    const backends = Object.entries(search.backends).map(
      ([name, backend]) => [name, ownDocuments(database, source, backend)] as const,
    );
    const tasks = [() => keepSheddingTerms(database.url, log, signal)];
    return { backends: Object.fromEntries(backends), tasks, close: () => search.close() };
  };
};
