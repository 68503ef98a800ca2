import { isAlias, isMap, isScalar, isSeq, parseAllDocuments } from 'yaml';
import type { ErrorCode, LineCounter, ParsedNode, YAMLMap } from 'yaml';
import type { Entry, Tree } from './tree.ts';

/** With aliases written out. A few lines of aliases can stand for billions of values. */
const MAX_VALUES = 500_000;

/** Far more than any of our formats has, and far less than the stack can take. */
const MAX_DEPTH = 64;
const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep`;

const QUOTE_IT = 'put the value in quotes';
const RULES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'has a backslash that must be doubled; or use single quotes',
  BAD_INDENT: 'is not indented like the lines around it, or has a bracket that is not closed',
  BAD_SCALAR_START: `has a value that begins with a special character; ${QUOTE_IT}`,
  BLOCK_AS_IMPLICIT_KEY: `has a second colon, or the next line is indented too far; mend that, or ${QUOTE_IT}`,
  MISSING_CHAR: 'lacks a colon, a comma, a dash, a space, or a closing quote or bracket',
  MULTILINE_IMPLICIT_KEY: 'needs a colon and a space after its key',
  RESOURCE_EXHAUSTION: TOO_DEEP,
  TAB_AS_INDENT: 'is indented with a tab, and YAML takes only spaces',
  TAG_RESOLVE_FAILED: `has a tag (a word after !) that is not known; remove it, or ${QUOTE_IT}`,
};

/** Text that cannot be parsed. Its message quotes none of the text, which may hold a secret. */
export class Malformed extends Error {
  readonly at: number;

  constructor(at: number, rule: string) {
    super(rule);
    this.at = at;
  }
}

class Converter {
  readonly #anchors = new Map<string, { tree: Tree; values: number }>();
  readonly #json: boolean;
  #values = 0;

  constructor(json: boolean) {
    this.#json = json;
  }

  convert(node: ParsedNode | null, near: number, depth: number): Tree {
    const at = node?.range[0] ?? near;
    if (depth > MAX_DEPTH) throw new Malformed(at, TOO_DEEP);
    if (isAlias(node)) {
      const anchor = this.#anchors.get(node.source);
      if (!anchor)
        throw new Malformed(
          at,
          `has a * with no anchor of that name above; add one, or ${QUOTE_IT}`,
        );
      this.#values += anchor.values;
      if (this.#values > MAX_VALUES)
        throw new Malformed(at, `has aliases that stand for more than ${MAX_VALUES} values`);
      return anchor.tree;
    }
    const before = this.#values++;
    const tree = this.#content(node, at, depth);
    if (node?.anchor) this.#anchors.set(node.anchor, { tree, values: this.#values - before });
    return tree;
  }

  #content(node: ParsedNode | null, at: number, depth: number): Tree {
    if (isMap(node)) return { kind: 'map', at, entries: this.#entries(node, at, depth) };
    if (isSeq(node))
      return { kind: 'list', at, items: node.items.map((one) => this.convert(one, at, depth + 1)) };
    // JSON quotes its text, so its `null` is never a name.
    if (!isScalar(node) || (this.#json && node.value === null))
      return { kind: 'scalar', at, value: null, source: '' };
    const { value, source } = node;
    const typed = value === null || typeof value === 'number' || typeof value === 'boolean';
    // A long text is counted by its length, as each of its aliases is checked again.
    this.#values += source.length >> 6;
    return { kind: 'scalar', at, value: typed ? value : source, source };
  }

  /** What `<<` merges in gives way to the map's own keys, and to what was merged before it. */
  #entries(map: YAMLMap.Parsed, near: number, depth: number): Entry[] {
    const entries: Entry[] = [];
    const merged: Entry[][] = [];
    for (const pair of map.items) {
      const key = this.convert(pair.key, near, depth + 1);
      if (key.kind !== 'scalar') throw new Malformed(key.at, 'has a key that is not plain text');
      const tree = this.convert(pair.value, key.at, depth + 1);
      if (key.source !== '<<') {
        entries.push({ key: key.source, at: key.at, tree });
        continue;
      }
      for (const source of tree.kind === 'list' ? tree.items : [tree]) {
        if (source.kind !== 'map') throw new Malformed(key.at, 'can merge only maps with <<');
        merged.push(source.entries);
      }
    }
    const taken = new Set(entries.map(({ key }) => key));
    for (const source of merged) {
      for (const entry of source) if (!taken.has(entry.key)) entries.push(entry);
      for (const { key } of source) taken.add(key);
    }
    return entries;
  }
}

/** JSON, or a try at it. YAML's own `{a: //b}` has no quoted key. */
const JSON_START = /^\s*(\/[/*]|\{\s*["/])/;
/** A comment of JavaScript's kind, or a curly quote. The first two branches skip text and YAML's comments. */
const JSON_SLIP = /"(?:[^"\\\n]+|\\.)*"?|#.*|(?<!\w:)(\/[/*])|([“”„‘’])/g;

/** YAML would take these for part of a key or a value. */
function refuseJsonSlips(text: string): void {
  for (const { 1: comment, 2: quote, index: at } of text.matchAll(JSON_SLIP)) {
    if (comment)
      throw new Malformed(at, `has a ${comment} comment; remove it, or begin it with # as in YAML`);
    if (quote) throw new Malformed(at, 'has a curly quote; text needs straight double quotes');
  }
}

/** Parses YAML, of which JSON is a part. `lineCounter` learns where the lines begin. */
export function yamlTree(text: string, lineCounter: LineCounter): Tree {
  // Duplicate keys are reported with the other mistakes. Tags such as !!set would bring nodes of other shapes.
  const documents = parseAllDocuments(text, {
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
    schema: 'core',
    resolveKnownTags: false,
  });
  const json = JSON_START.test(text);
  if (json) refuseJsonSlips(text);
  for (const { errors, warnings } of documents) {
    const error = errors[0] ?? warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (error) throw new Malformed(error.pos[0], RULES[error.code] ?? 'is not valid YAML here');
  }
  const [first, second] = documents
    .map(({ contents }) => contents)
    .filter((contents) => contents && !(isScalar(contents) && contents.source === ''));
  if (second) throw new Malformed(second.range[0], 'begins a second document; keep to one');
  return new Converter(json).convert(first ?? null, 0, 0);
}
