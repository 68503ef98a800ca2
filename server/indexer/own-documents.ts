import type { Source } from '../engines/source.ts';
import { messageOf } from '../runtime/errors.ts';
import { withDeadline } from '../runtime/pause.ts';
import { sameDocument } from '../search/backend.ts';
import type { Document, Outcome, SearchBackend } from '../search/backend.ts';
import type { Sql } from '../store/database.ts';
import { markMissing, readIndex } from '../store/index-work/catalog.ts';
import type { StoredIndex } from '../store/index-work/rows.ts';
import { indexShape } from '../store/index-work/shape.ts';
import { LEASE_RAN_OUT } from './documents.ts';
import type { Documents } from './documents.ts';

/** Graphwarden's own indexes. Only indexers write them, each document under its claim's version. */
export function ownDocuments(
  sql: Sql,
  source: Source,
  backend: SearchBackend,
): Documents<StoredIndex, Document> {
  return {
    verifyPage: 500,
    settleMs: 0,

    async write(index, { elements, version }, deadline, signal) {
      const all = (reason: string): Outcome[] => elements.map(() => ({ result: 'retry', reason }));
      let documents;
      try {
        documents = await source.read(index, elements, signal);
      } catch (error) {
        return all(`The graph could not be read: ${messageOf(error)}`);
      }
      const leftMs = Math.floor(deadline - performance.now());
      if (leftMs <= 0) return all(LEASE_RAN_OUT);
      const changes = documents.map((document, place) => ({
        id: elements[place] ?? '',
        version,
        document,
      }));
      // Emptied, or the documents would be kept until the backend answers.
      return withDeadline(leftMs, signal, (within) =>
        backend.write(indexShape(index), changes.splice(0), within),
      );
    },

    wanted: (index, ids, signal) => source.read(index, ids, signal),
    held: (index, ids, signal) => backend.get(indexShape(index), ids, signal),
    same: sameDocument,
    count: (index, signal) => source.count(index, signal),

    async scanGraph(index, page, signal) {
      const { ids, next } = await source.scan(index, page, signal);
      return { ids, next, last: ids.at(-1) };
    },

    async scanIndex({ id }, page, signal) {
      if (page.after === undefined) await backend.refresh(id, signal);
      return backend.scan(id, page, signal);
    },

    create: (index, signal) =>
      backend.create(indexShape(index), signal, async () => {
        const now = await readIndex(sql, index.id);
        return now?.phase === 'creating' && now.build === index.build;
      }),
    missing: ({ id }, build) => markMissing(sql, { id, build }),
    drop: (id, signal) => backend.drop(id, signal),
  };
}
