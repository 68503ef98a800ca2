// Judges a history. It knows nothing of the product, the engines or the faults.
import type { Aftermath, History, Op } from './history.ts';

export type Rule =
  | 'created'
  | 'schema'
  | 'lostWrite'
  | 'staleRead'
  | 'ranTwice'
  | 'wrongCaller'
  | 'leftOver'
  | 'deleted'
  | 'settled'
  | 'indexed'
  | 'exercised';

export interface Violation {
  rule: Rule;
  words: string;
  /** The call that shows it, and then those that it contradicts. */
  ops: Op[];
}

function groupBy<T>(items: T[], keyOf: (item: T) => string) {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item))!.push(item);
  }
  return groups;
}

const lifeOf = ({ graph, life }: Op) => `${graph}#${life}`;
const isOk = (kind: Op['kind']) => (op: Op) => op.kind === kind && op.outcome === 'ok';

/** One graph, from the first answered create to the first attempt at a drop. Outside that, anything goes. */
function* checkLife(ops: Op[], writes: Map<string, Op>, dropOf: (op: Op) => number) {
  const [created] = ops.filter(isOk('create')).sort((a, b) => a.end - b.end);
  if (!created) return;
  const dropping = dropOf(created);
  const added = ops.filter((op) => op.property && (isOk('addProperty')(op) || op === created));
  const written = ops.filter(isOk('write'));
  // A list may show the counter's vertices by their names.
  const edited = new Set([
    ...ops.filter(({ kind }) => kind === 'edit' || kind === 'set').map(({ key }) => key),
    ...ops.filter(({ kind }) => kind === 'set').map(({ vertex }) => vertex),
  ]);
  const reported = new Set<string>();

  for (const op of ops.filter(({ start, end }) => start > created.end && end < dropping)) {
    const before = ({ end }: Op) => end < op.start;
    const broke = (rule: Rule, words: string, ...others: Op[]): Violation => ({
      rule,
      words: `${op.graph}: ${words}`,
      ops: [op, ...others],
    });
    if (op.refusal === 'unknownGraph')
      yield broke('created', 'refused as unknown after its create was answered', created);

    const unseen = added
      .filter(before)
      .find(({ property }) =>
        isOk('readSchema')(op)
          ? !op.saw?.includes(property!)
          : op.refusal === 'unknownProperty' && op.property === property,
      );
    if (unseen) yield broke('schema', `${unseen.property} is unknown after it was added`, unseen);

    if (!isOk('list')(op)) continue;
    const copies = groupBy(op.saw ?? [], String);
    const isNew = (key: string) => !reported.has(key) && reported.add(key);
    for (const write of written.filter(before))
      if (!copies.has(write.key!) && isNew(write.key!))
        yield broke('lostWrite', `the acknowledged ${write.key} is missing`, write);
    for (const [key, { length }] of copies) {
      if (edited.has(key)) continue;
      const write = writes.get(key);
      if (write?.graph !== op.graph) {
        if (isNew(key)) yield broke('wrongCaller', `it holds ${key}, which nobody wrote there`);
      } else if (length > 1) {
        if (isNew(key)) yield broke('ranTwice', `${key} is there ${length} times`, write);
      } else if (write.outcome === 'failed') {
        if (isNew(key))
          yield broke('ranTwice', `${key} is there, but was refused as not run`, write);
      } else if (write.life < op.life && write.outcome === 'ok' && write.end < dropOf(write)) {
        if (isNew(key)) yield broke('leftOver', `${key} has outlived a drop`, write);
      }
    }
  }
}

/** An answer may be empty only for a search, as the index may be behind. */
function* checkAnswers(ops: Op[]): Generator<Violation> {
  for (const op of ops) {
    if (op.outcome !== 'ok' || !['write', 'echo', 'search'].includes(op.kind)) continue;
    const saw = op.saw ?? [];
    if (saw.every((key) => key === op.key) && (saw.length > 0 || op.kind === 'search')) continue;
    const words = `${op.graph}: a ${op.kind} of ${op.key} was answered with [${saw}]`;
    yield { rule: 'wrongCaller', words, ops: [op] };
  }
}

/** A clear that got no answer may land for this long. */
const LATE_CLEAR_MS = 60_000;

/** One client makes these calls, each after the one before has ended. */
function* checkReads(ops: Op[]): Generator<Violation> {
  let written: Op | undefined;
  let unsureUntil = -Infinity;
  for (const op of ops) {
    if (op.kind === 'clear' && op.outcome === 'unknown') unsureUntil = op.end + LATE_CLEAR_MS;
    if ((op.kind === 'set' || op.kind === 'clear') && op.outcome !== 'failed') written = op;
    if (
      !isOk('get')(op) ||
      written?.outcome !== 'ok' ||
      (written.vertex ?? op.vertex) !== op.vertex
    )
      continue;
    const [saw] = op.saw!;
    if (saw === written.key || (saw === undefined && written.start < unsureUntil)) continue;
    const words = `${op.graph}: ${op.vertex} was read as ${saw}, after it was made ${written.key ?? 'absent'}`;
    yield { rule: 'staleRead', words, ops: [op, written] };
  }
}

/** Only a property whose every try was answered before its graph's drop began can have no other way back. */
function* checkOldSchemas(ops: Op[], dropOf: (op: Op) => number): Generator<Violation> {
  const named = ({ graph }: Op, property?: string) => `${graph} ${property}`;
  const tries = groupBy(
    ops.filter(({ kind }) => kind === 'addProperty' || kind === 'create'),
    (op) => named(op, op.property),
  );
  for (const read of ops.filter(isOk('readSchema')))
    for (const property of read.saw ?? []) {
      const ofIt = tries.get(named(read, property));
      const isOld = (op: Op) =>
        op.life < read.life && op.outcome !== 'unknown' && op.end < dropOf(op);
      if (!ofIt?.every(isOld)) continue;
      tries.delete(named(read, property));
      const words = `${read.graph}: ${property} has outlived a drop`;
      yield { rule: 'leftOver', words, ops: [read, ofIt.at(-1)!] };
    }
}

function* checkAftermath(found: Aftermath): Generator<[Rule, string]> {
  for (const name of new Set(found.stored))
    if (!found.expected.includes(name)) yield ['leftOver', `${name} still has storage`];
  for (const name of found.expected)
    if (!found.stored.includes(name)) yield ['deleted', `the storage of ${name} is gone`];
  for (const [name, state] of Object.entries(found.states))
    if (state !== 'READY') yield ['settled', `${name} is ${state}`];
  for (const alert of found.alerts) yield ['settled', `an alert is open: ${alert}`];
  for (const crash of found.crashes) yield ['settled', `a part crashed: ${crash}`];
  for (const [name, { graph, index }] of Object.entries(found.indexes)) {
    const [inGraph, inIndex] = [new Set(graph), new Set(index)];
    const missing = graph.filter((key) => !inIndex.has(key)).length;
    const orphaned = index.filter((key) => !inGraph.has(key)).length;
    if (missing || orphaned || graph.length !== index.length)
      yield ['indexed', `the index of ${name} lacks ${missing} and has ${orphaned} too many`];
  }
}

/** A graph that could be searched had an index. */
function* checkIndexesKept({ ops, aftermath }: History): Generator<[Rule, string]> {
  for (const name of aftermath.expected) {
    const { life } = ops.filter(isOk('create')).findLast(({ graph }) => graph === name) ?? {};
    const searched = ops.filter(isOk('search')).some((op) => op.graph === name && op.life === life);
    if (searched && !aftermath.indexes[name]) yield ['deleted', `the index of ${name} is gone`];
  }
}

/** Not every run has these calls, and in a short one a few may all fail. */
const MOST_FRUITLESS = 50;

/** A history in which nothing worked would break no rule, and prove nothing. */
function* checkExercised({ ops, aftermath }: History): Generator<[Rule, string]> {
  for (const kind of ['create', 'addProperty', 'readSchema', 'write', 'list'] as const)
    if (!ops.some(isOk(kind))) yield ['exercised', `no ${kind} succeeded`];
  for (const kind of ['drop', 'edit', 'echo', 'search', 'set', 'get', 'clear'] as const) {
    const tries = ops.filter((op) => op.kind === kind);
    const worked = tries
      .filter(isOk(kind))
      .some(({ saw }) => !['search', 'get'].includes(kind) || saw?.length);
    if (!worked && tries.length > MOST_FRUITLESS)
      yield ['exercised', `none of ${tries.length} tries of ${kind} worked`];
  }
  const lastWrite = new Map(ops.filter(isOk('write')).map(({ graph, end }) => [graph, end]));
  for (const name of aftermath.expected) {
    const isLastLook = (op: Op) => op.graph === name && op.start > (lastWrite.get(name) ?? -1);
    if (!ops.filter(isOk('list')).some(isLastLook))
      yield ['exercised', `${name} could not be read after its last write`];
  }
}

export function check(history: History): Violation[] {
  const ops = history.ops.toSorted((a, b) => a.end - b.end);
  const writes = new Map(ops.filter(({ kind }) => kind === 'write').map((op) => [op.key!, op]));
  const drops = groupBy(
    ops.filter(({ kind }) => kind === 'drop'),
    lifeOf,
  );
  const dropOf = (op: Op) => Math.min(...(drops.get(lifeOf(op)) ?? []).map(({ start }) => start));
  return [
    ...[...groupBy(ops, lifeOf).values()].flatMap((life) => [...checkLife(life, writes, dropOf)]),
    ...checkAnswers(ops),
    ...checkReads(ops),
    ...checkOldSchemas(ops, dropOf),
    ...[
      ...checkAftermath(history.aftermath),
      ...checkIndexesKept({ ...history, ops }),
      ...checkExercised({ ...history, ops }),
    ].map(([rule, words]) => ({ rule, words, ops: [] })),
  ];
}
