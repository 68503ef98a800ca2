import { z } from 'zod';
import { engineDocument } from '../../../search/engine-document.ts';
import type { EngineDefinition } from '../../../store/index-work/rows.ts';
import type { EngineSource, ListedIndex, Wanted } from '../../source.ts';
import { script } from '../client/script.ts';
import { fits } from '../client/server.ts';
import type { Servers } from '../client/servers.ts';
import { ELEMENTS } from '../schema/native-schema.ts';

const LIST = script('indexes/mixed', 'indexes/list');
const IDENTIFY = script('indexes/mixed', 'indexes/identify');
const REMAKE = script('indexes/mixed', 'indexes/remake');
const READ = script('indexes/mixed', 'indexes/documents', 'indexes/read');
const SWEEP = script('indexes/mixed', 'indexes/rows', 'indexes/documents', 'indexes/sweep');
const SCAN = script('indexes/mixed', 'indexes/rows', 'indexes/scan');

/** Short enough that a second server can be asked within one claim. */
const DEADLINE_MS = 10_000;
/** A page of rows may lie among many tombstones. */
const SCAN_DEADLINE_MS = 30_000;
/** A read that has reached either answers with what it has. */
const READ_BUDGET = { characters: 4 << 20, ms: 2000 };

const listed = z.array(
  z.object({
    store: z.string(),
    backing: z.string(),
    index: z.string(),
    element: z.enum(['VERTEX', 'EDGE', 'PROPERTY']),
    label: z.string().nullable(),
    keys: z.array(z.string()),
    fields: z.array(z.string()),
    alias: z.string().nullable(),
    pipeline: z.string().nullable(),
  }),
);

const unreadable = z.object({ reason: z.string(), passing: z.boolean() });
const documents = z.object({
  documents: z.array(z.union([z.string(), z.null(), unreadable])).min(1),
  many: z.array(z.string()),
});

const page = z.object({
  ids: z.array(z.string()),
  next: z.object({ row: z.string(), column: z.string().optional() }).nullable(),
});

const swept = z
  .object({
    ids: z.array(z.string()),
    documents: z.array(z.string().nullable()),
    many: z.array(z.string()),
    next: z.string().nullable(),
  })
  .nullable();

function listedIndex(graph: string, found: z.infer<typeof listed>[number]): ListedIndex {
  const { store, backing, index, element, label, keys, fields, alias, pipeline } = found;
  const definition: EngineDefinition = {
    on: ELEMENTS[element],
    ...(label === null ? {} : { label }),
    properties: keys.toSorted(),
    engine: { graph, store, index, backing },
  };
  return { definition, fields, alias, pipeline };
}

/** Reads a graph's mixed indexes, and their documents as JanusGraph itself would write them. */
export function janusgraphSource(servers: Servers): EngineSource {
  return {
    async list(graph, signal) {
      const options = { signal, deadlineMs: DEADLINE_MS };
      const found = await servers.run(graph, LIST, { graph }, listed, options);
      return found.map((index) => listedIndex(graph, index));
    },

    identify: ({ engine }, signal) =>
      servers.run(engine.graph, IDENTIFY, engine, z.array(z.string()), {
        signal,
        deadlineMs: DEADLINE_MS,
      }),

    async remake({ engine }, broken, signal) {
      await servers.run(engine.graph, REMAKE, { ...engine, broken }, z.null(), { signal });
    },

    async read({ engine: { graph, store } }, ids, signal): Promise<Wanted[]> {
      const input = { graph, store, ids, ...READ_BUDGET };
      while (!fits(READ, input)) {
        if (input.ids.length === 1) return [{ reason: 'Its id is too long.', passing: false }];
        input.ids = input.ids.slice(0, input.ids.length >> 1);
      }
      const options = { signal, deadlineMs: DEADLINE_MS };
      const answer = await servers.run(graph, READ, input, documents, options);
      return answer.documents.map((one) =>
        typeof one === 'string' ? engineDocument(one, answer.many) : one,
      );
    },

    async sweep({ on, engine: { graph, store } }, { limit, after }, signal) {
      if (on !== 'vertices') return undefined;
      const { characters, ms } = READ_BUDGET;
      const input = { graph, store, limit, row: after, bytes: characters, ms };
      const options = { signal, deadlineMs: SCAN_DEADLINE_MS };
      const answer = await servers.run(graph, SWEEP, input, swept, options);
      if (!answer) return undefined;
      const { ids, documents, many, next } = answer;
      const wanted = documents.map((one) => (one === null ? null : engineDocument(one, many)));
      return next === null ? { ids, wanted } : { ids, wanted, next };
    },
    async scan({ engine: { graph, store } }, { limit, after }, signal) {
      const [row, column] = after?.split(':') ?? [];
      const input = { graph, store, limit, row, column };
      const options = { signal, deadlineMs: SCAN_DEADLINE_MS };
      const { ids, next } = await servers.run(graph, SCAN, input, page, options);
      if (!next) return { ids };
      return { ids, next: next.column === undefined ? next.row : `${next.row}:${next.column}` };
    },
  };
}
