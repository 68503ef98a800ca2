/** A repair deletes whatever the graph does not account for, so an index must be provably the graph's alone. */
import type { EngineSource, ListedIndex } from '../../engines/source.ts';
import { isJsonObject } from '../../runtime/json.ts';
import type { EngineIndexes, IndexFacts } from '../../search/opensearch/engine-indexes.ts';
import type { EngineDefinition, EngineIndex } from '../../store/index-work/rows.ts';

export type Names = Pick<EngineDefinition['engine'], 'graph' | 'store' | 'index'>;

export interface Evidence {
  /** What our OpenSearch has under the index's name. */
  ours: IndexFacts[];
  /** The uuids of what the graph's server has under it. */
  theirs: string[];
}

const LEFT_ALONE = 'Graphwarden leaves it alone';
const REMAKE =
  'An indexer rebuilds it, unless it is paused, the cluster is only observed, or its mappings are external.';

export function sharedWith({ index }: Names, other: Names): string {
  return `The OpenSearch index ${index} is also the index "${other.store}" of the graph ${other.graph}, so a repair of either would delete the other's documents. ${LEFT_ALONE}. Replace one of the two with an index of another name.`;
}

function whyUnproven(name: string, { ours, theirs }: Evidence): string | undefined {
  if (ours.length === 0 && theirs.length === 0)
    return `The index ${name} is missing from OpenSearch. ${REMAKE}`;
  if (theirs.length > 1)
    return `${name} is an alias of ${theirs.length} indexes. ${LEFT_ALONE} until it stands for one.`;
  if (ours.length !== 1 || ours[0]?.uuid !== theirs[0])
    return `The index ${name} that the graph's servers use is not in the OpenSearch at GRAPHWARDEN_OPENSEARCH_URL. ${LEFT_ALONE}. Give the indexer the address of the servers' OpenSearch.`;
  return undefined;
}

/** The `index-name` of the graph that made the index. The engine sets it as an alias, and begins the name with it. */
function makerOf(index: IndexFacts): string | undefined {
  return index.aliases.find((other) => index.name.startsWith(`${other}_`));
}

/** Whether the search engine made it for a write, and guessed its mappings. */
function isGuessed({ fields }: ListedIndex, index: IndexFacts): boolean {
  return (
    makerOf(index) === undefined &&
    fields.some((field) => {
      const mapping = index.mappings.properties?.[field];
      return mapping
        ? isJsonObject(mapping.fields) && 'keyword' in mapping.fields
        : !field.includes('.');
    })
  );
}

/** Whether the index was deleted, so that making it anew loses nothing that a query could rely on. */
export function wasDeleted(listed: ListedIndex, { ours, theirs }: Evidence): boolean {
  const [index] = ours;
  if (listed.alias === null || ours.length > 1 || String(theirs) !== (index?.uuid ?? ''))
    return false;
  return !index || (index.name === listed.definition.engine.index && isGuessed(listed, index));
}

function whyForeign(listed: ListedIndex, index: IndexFacts): string | undefined {
  const { alias } = listed;
  if (alias === null || index.aliases.includes(alias)) return undefined;
  const maker = makerOf(index);
  if (maker !== undefined)
    return `The OpenSearch index ${index.name} was made by a graph whose index-name is ${maker}, and this graph's is ${alias}. ${LEFT_ALONE}. Replace this graph's index with one of another name.`;
  return isGuessed(listed, index)
    ? `The index ${index.name} lacks the engine's alias and mappings, as when a write has brought back a deleted index. Queries cannot rely on it. ${REMAKE}`
    : undefined;
}

function whyIncomparable(listed: ListedIndex, index: IndexFacts): string | undefined {
  const pipeline = listed.pipeline ?? index.pipeline;
  if (pipeline !== undefined)
    return `The documents of ${index.name} go through the ingest pipeline ${pipeline}, so what they should hold is not known. ${LEFT_ALONE}.`;
  const { enabled, includes, excludes } = index.mappings._source ?? {};
  return enabled === false || includes || excludes
    ? `The mappings of ${index.name} keep fields out of _source, so its documents cannot be compared. ${LEFT_ALONE}.`
    : undefined;
}

/** Why an index that no other known graph shares may not be touched, and what to do. */
export function whyRefused(listed: ListedIndex, evidence: Evidence): string | undefined {
  const [index] = evidence.ours;
  return (
    whyUnproven(listed.definition.engine.index, evidence) ??
    (index && (whyForeign(listed, index) ?? whyIncomparable(listed, index)))
  );
}

/** Lets writes reach the index, if it is still the very one that the catalog judged and that a server uses. */
export async function attach(
  source: EngineSource,
  indexes: EngineIndexes,
  index: Pick<EngineIndex, 'id' | 'definition'>,
  signal: AbortSignal,
): Promise<boolean> {
  const { engine, uuid } = index.definition;
  const ours = await indexes.describe(engine.index, signal);
  if (!ours[0] || ours[0].uuid !== uuid) return false;
  const theirs = await source.identify(index.definition, signal);
  if (whyUnproven(engine.index, { ours, theirs })) return false;
  await indexes.attach(index.id, ours[0], signal);
  return true;
}
