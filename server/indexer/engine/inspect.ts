/** One look at a graph's indexes: what the engine has, whether each may be touched, and the rows that say so. */
import { specIndex } from '../../contract/schema/spec.ts';
import type { EngineSource, ListedIndex } from '../../engines/source.ts';
import { messageOf } from '../../runtime/errors.ts';
import type { EngineIndexes } from '../../search/opensearch/engine-indexes.ts';
import { Denied } from '../../search/opensearch/engine-indexes.ts';
import type { Sql } from '../../store/database.ts';
import {
  defineEngineIndexes,
  readEngineIndexes,
  readNamesakes,
  refill,
  refuseIndex,
} from '../../store/index-work/engine-indexes.ts';
import type { FoundIndex } from '../../store/index-work/engine-indexes.ts';
import type { EngineIndex } from '../../store/index-work/rows.ts';
import { searchIndexesAskedFor } from '../../store/published.ts';
import type { PublishedGraph } from '../../store/published.ts';
import { sharedWith, wasDeleted, whyRefused } from './ownership.ts';
import type { Names } from './ownership.ts';

export interface Inspector {
  sql: Sql;
  source: EngineSource;
  indexes: EngineIndexes;
  signal: AbortSignal;
}

export interface Listing {
  graph: PublishedGraph;
  listed: ListedIndex[];
  /** A server is to be asked which index it uses, even where that was proven before. */
  proveAgain: boolean;
  /** The indexes under this name in OpenSearch, of all the graphs that were listed. */
  namesakes: (index: string) => Names[];
}

async function judge(
  { sql, source, indexes, signal }: Inspector,
  { graph, proveAgain, namesakes }: Listing,
  listed: ListedIndex,
  row: EngineIndex | undefined,
): Promise<Pick<FoundIndex, 'definition' | 'refusal'> & { deleted?: { uuid: string | null } }> {
  const { engine } = listed.definition;
  const judged = (refusal: string | null | undefined, uuid?: string): FoundIndex => ({
    definition: { ...listed.definition, uuid },
    refusal,
  });
  let uuid = row?.definition.uuid;
  let refusal;
  let deleted;
  try {
    const ours = await indexes.describe(engine.index, signal);
    const proven =
      !proveAgain && row?.refusal === null && ours.length === 1 && ours[0]?.uuid === uuid;
    // Asking a server holds one of its threads for as long as its index hangs, so that is done seldom.
    const theirs = proven && uuid ? [uuid] : await source.identify(listed.definition, signal);
    refusal =
      whyRefused(listed, { ours, theirs }) ??
      (await indexes.whyUnusable(ours[0]?.name ?? engine.index, !graph.observed, signal));
    if (wasDeleted(listed, { ours, theirs })) deleted = { uuid: theirs[0] ?? null };
    uuid = theirs[0] ?? uuid;
  } catch (error) {
    signal.throwIfAborted();
    // An outage changes no verdict.
    refusal =
      error instanceof Denied
        ? error.message
        : row
          ? row.refusal
          : `It is not yet proven that ${engine.index} is the index that the graph's servers use: ${messageOf(error)}`;
  }

  const rows = await readNamesakes(sql, graph, engine.index, uuid);
  for (const { id, definition } of rows)
    await refuseIndex(sql, id, sharedWith(definition.engine, engine));
  const other = [
    ...namesakes(engine.index),
    ...rows.map(({ definition }) => definition.engine),
  ].find((one) => one !== engine);
  return other ? judged(sharedWith(engine, other), uuid) : { ...judged(refusal, uuid), deleted };
}

/** Gives the graph's rows. Without `mayAdd` it makes no new one. */
export async function inspect(
  inspector: Inspector,
  listing: Listing,
  mayAdd: boolean,
): Promise<EngineIndex[]> {
  const { sql } = inspector;
  const { graph } = listing;
  const before = await readEngineIndexes(sql, graph.cluster, graph.uid);
  const found: FoundIndex[] = [];
  const remakes: (() => Promise<void>)[] = [];
  let askedFor: string[] | undefined;
  for (const listed of listing.listed) {
    const { engine, properties } = listed.definition;
    const row = before.find(
      ({ definition }) =>
        definition.engine.store === engine.store && definition.engine.index === engine.index,
    );
    if (!row && !mayAdd) continue;
    const grown = properties.some((key) => !row?.definition.properties.includes(key));
    const fill =
      grown && (askedFor ??= await searchIndexesAskedFor(sql, graph.uid)).includes(engine.store);
    const { definition, refusal, deleted } = await judge(inspector, listing, listed, row);
    // An index that was made anew, or restored, lacks whatever was written before or since. Once the row
    // has the new uuid nothing shows that, so the fill is asked for first.
    const replaced = row?.definition.uuid !== undefined && row.definition.uuid !== definition.uuid;
    if (row && replaced) await refill(sql, row.id);
    // The row shows the refusal first, and an index that the engine is just making has had time to appear.
    if (deleted && row && row.refusal === refusal && !row.paused && !graph.observed && !graph.busy)
      remakes.push(async () => {
        await refill(sql, row.id);
        await inspector.source.remake(definition, deleted.uuid, inspector.signal);
      });
    found.push({ definition, refusal, fill });
  }
  if (found.length === 0 && before.length === 0) return [];
  await defineEngineIndexes(sql, { ...graph, mode: specIndex(graph.spec).mode }, found);
  for (const remake of remakes) await remake();
  return readEngineIndexes(sql, graph.cluster, graph.uid);
}
