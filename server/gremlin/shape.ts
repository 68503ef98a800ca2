// A query's shape is its text with `?` for each value. Operators see it, so in doubt more is taken out.
import { isJsonObject } from '../runtime/json.ts';
import { Cursor, Malformed, Opaque, TYPE } from './graph-binary.ts';

/** The rest of a longer query is not looked at. */
const READ_LENGTH = 16_384;
const DEEPEST = 20;
const PREDICATES = { json: ['g:P', 'g:TextP'], binary: [0x1e, 0x28] };

const COMMENT = /\/\/.*|\/\*[^]*?(?:\*\/|$)/;
const VALUES = [
  // Code in a string can hold strings of its own, so where that one ends is not known.
  /"(?:"")?(?:\\[^]|\$\{[^{}"']*\}|[^"\\$]|\$(?!\{))*\$\{(?![^{}"']*\})[^]*/,
  /'''(?:\\[^]|[^\\])*?(?:'''|\\?$)|"""(?:\\[^]|[^\\])*?(?:"""|\\?$)/,
  /'(?:\\[^]|[^'\\])*'?|"(?:\\[^]|[^"\\])*"?|\$\/[^]*?(?:\/\$|$)/,
  // Unless it divides, a slash begins a string.
  /\/(?:(?<![\w)\]}] {0,8}\/)|(?<=\b(?:return|case|in|assert) {0,8}\/))(?:\\\/|[^/])*\/?/,
  /(?<![\w$])(?:\d\w*(?:\.\d\w*)?(?:(?<=[eE])[+-]\d\w*)?|(?:true|false|null|TRUE|FALSE|NULL)\b)/,
];
const TOKEN = new RegExp(
  `(${COMMENT.source})|${VALUES.map(({ source }) => source).join('|')}`,
  'g',
);

/** Lists of any length have one shape. */
function withShortLists(shape: string): string {
  return shape.replace(/\?,\?,\?(?:,\?)+/g, '?,?,?,…');
}

/** For Groovy and for Cypher. */
export function shapeOfScript(script: string): string {
  const shape = script
    .slice(0, READ_LENGTH)
    .replace(TOKEN, (_, comment?: string) => (comment ? ' ' : '?'))
    .replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ')
    .replace(/(?<=[([.,])(?: ?-(?=\?)| )| (?=[)\].,])/g, '');
  return withShortLists(shape.trim());
}

/** Bytecode has any text where a step's name belongs. */
function call(name: unknown, args: string[]): string {
  return `${typeof name === 'string' && /^[A-Za-z]{1,40}$/.test(name) ? name : '?'}(${args.join()})`;
}

function traversal(sources: string[], steps: string[], depth: number): string {
  return [depth ? '__' : 'g', ...sources, ...steps].join('.');
}

function shapeOfJson(typed: unknown, depth: number): string {
  const { '@type': type, '@value': value } = isJsonObject(typed) ? typed : {};
  if (!isJsonObject(value) || depth > DEEPEST) return '?';
  if (PREDICATES.json.includes(String(type))) return call(value.predicate, ['?']);
  if (type !== 'g:Bytecode') return '?';
  const calls = (list: unknown): string[] =>
    (Array.isArray(list) ? list : []).filter(Array.isArray).map(([name, ...args]: unknown[]) =>
      call(
        name,
        args.map((arg) => shapeOfJson(arg, depth + 1)),
      ),
    );
  return traversal(calls(value.source), calls(value.step), depth);
}

export function shapeOfJsonBytecode(bytecode: unknown): string {
  return withShortLists(shapeOfJson(bytecode, 0).slice(0, READ_LENGTH));
}

/** Writes as it reads, so that the steps before a value of unknown length are kept. */
function readValue(cursor: Cursor, depth: number, out: string[]): void {
  const start = new Cursor(cursor.bytes, cursor.at);
  if (depth > DEEPEST || !cursor.enters(TYPE.bytecode)) {
    const isPredicate = depth <= DEEPEST && PREDICATES.binary.some((type) => start.enters(type));
    out.push(isPredicate ? call(start.string(), ['?']) : '?');
    return cursor.skip();
  }
  const readCalls = (): void => {
    for (let calls = cursor.count(); calls > 0; calls--) {
      out.push(`.${call(cursor.string(), []).slice(0, -1)}`);
      for (let args = cursor.count(); args > 0; args--) {
        readValue(cursor, depth + 1, out);
        if (args > 1) out.push(',');
      }
      out.push(')');
    }
  };
  const stepsAt = out.push(traversal([], [], depth));
  readCalls();
  const sourcesAt = out.length;
  readCalls();
  out.splice(stepsAt, 0, out.splice(sourcesAt).join(''));
}

export function shapeOfBinaryBytecode({ bytes, at }: Cursor): string {
  const out: string[] = [];
  try {
    readValue(new Cursor(bytes.subarray(at, at + 4 * READ_LENGTH)), 0, out);
  } catch (error) {
    if (!(error instanceof Malformed || error instanceof Opaque)) throw error;
    out.push('…');
  }
  return withShortLists(out.join('').slice(0, READ_LENGTH));
}
