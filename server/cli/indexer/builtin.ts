import { createBuiltinSource } from '../../engines/builtin/source.ts';
import { ownDocuments } from '../../indexer/own-documents.ts';
import { keepSheddingTerms } from '../../search/postgres/rebuild.ts';
import { connectSearch } from '../search-backends.ts';
import type { Wiring } from './engines.ts';

export const wireBuiltin: Wiring = ({ connections }, { log, signal }) => {
  const search = connectSearch(log, connections);
  return Promise.resolve((database) => {
    const source = createBuiltinSource(database);
    const backends = Object.entries(search.backends).map(
      ([name, backend]) => [name, ownDocuments(database, source, backend)] as const,
    );
    const tasks = [() => keepSheddingTerms(database.url, log, signal)];
    return { backends: Object.fromEntries(backends), tasks, close: () => search.close() };
  });
};
