/**
 * Ids, made as HugeGraph makes them. A vertex id is stored as it appears inside an edge id: after a
 * letter for its type, which is S for text, L for a number and U for a UUID.
 */
import { readJson } from '../../runtime/exact-json.ts';
import type { JsonObject } from '../../runtime/json.ts';
import { dateMs } from '../../store/graph-data/rows.ts';
import { keysOf } from '../../store/graph-data/schema-document.ts';
import type {
  EdgeLabel,
  PropertyKey,
  VertexLabel,
} from '../../store/graph-data/schema-document.ts';
import { ApiError, invalid } from '../errors.ts';
import { readClientJson } from '../json.ts';
import { limits } from '../limits.ts';
import type { Schema } from '../schema/schema.ts';
import { readUuid, VALUE_TYPES } from './values.ts';

/**
 * Joins parts, with a backtick before each separator that a part holds. Backticks just before a
 * separator or a part's end are doubled, which HugeGraph omits: different parts could then share an id.
 */
export function joinParts(parts: string[], separator: string): string {
  const escape = (part: string): string =>
    part
      .replace(/`+/g, (run, at: number) =>
        (part[at + run.length] ?? separator) === separator ? run + run : run,
      )
      .replaceAll(separator, `\`${separator}`);
  return parts.map(escape).join(separator);
}

const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz~';

/** Base 64 after a digit for its length, and a 0 before a negative number: text order is number order. */
function sortable(long: bigint): string {
  let digits = '';
  for (let rest = BigInt.asUintN(63, long); rest > 0n || !digits; rest /= 64n) {
    digits = DIGITS.charAt(Number(rest % 64n)) + digits;
  }
  return (long < 0n ? '0' : '') + DIGITS.charAt(digits.length) + digits;
}

/** A floating-point number's bits, as an integer that sorts as the number does. */
function orderedBits(value: number, size: 32 | 64): bigint {
  const view = new DataView(new ArrayBuffer(8));
  if (size === 32) view.setFloat32(0, value);
  else view.setFloat64(0, value);
  const bits = view.getBigInt64(0) >> BigInt(64 - size);
  return bits < 0n ? bits ^ (2n ** BigInt(size - 1) - 1n) : bits;
}

function keyPart({ data_type: type }: PropertyKey, value: unknown): string {
  if (type === 'BYTE' || type === 'INT' || type === 'LONG')
    return sortable(BigInt(value as number | bigint));
  if (type === 'FLOAT' || type === 'DOUBLE')
    return sortable(orderedBits(Number(value), type === 'FLOAT' ? 32 : 64));
  return type === 'DATE' ? sortable(BigInt(dateMs(String(value)))) : String(value);
}

function keyText(schema: Schema, label: VertexLabel | EdgeLabel, properties: JsonObject): string {
  return joinParts(
    keysOf(label).map((name) => keyPart(schema.key(name, name), properties[name])),
    '!',
  );
}

export function primaryKeyId(schema: Schema, label: VertexLabel, properties: JsonObject): string {
  return `S${label.id}:${keyText(schema, label, properties).replaceAll(':', '`:')}`;
}

export function edgeId(
  schema: Schema,
  label: EdgeLabel,
  ends: [string, string],
  properties: JsonObject,
): string {
  const id = String(label.id);
  return joinParts([ends[0], id, id, keyText(schema, label, properties), ends[1]], '>');
}

export function checkIdLength(kind: 'vertex' | 'edge', id: string, field: string): void {
  const [bytes, max] =
    kind === 'vertex'
      ? [Buffer.byteLength(id) - 1, limits.vertexIdBytes]
      : [Buffer.byteLength(id), limits.edgeIdBytes];
  if (bytes > max)
    throw invalid(field, `makes an id of ${bytes} bytes, and ${kind} ids have at most ${max}`);
}

function typedId(type: 'S' | 'L' | 'U', value: unknown): string | undefined {
  if (type === 'S') return typeof value === 'string' && value ? `S${value}` : undefined;
  const read =
    type === 'U' ? readUuid(value) : (VALUE_TYPES.LONG.read(value) as number | bigint | undefined);
  return read === undefined ? undefined : `${type}${read}`;
}

const ID_TYPES = {
  PRIMARY_KEY: ['S', 'text'],
  CUSTOMIZE_STRING: ['S', 'text, not empty'],
  AUTOMATIC: ['L', 'a 64-bit whole number'],
  CUSTOMIZE_NUMBER: ['L', 'a 64-bit whole number'],
  CUSTOMIZE_UUID: ['U', 'a UUID'],
} as const;

/** An id in a body, where the label says which type it has. */
export function readVertexId(label: VertexLabel, value: unknown, field: string): string {
  const [type, rule] = ID_TYPES[label.id_strategy];
  const id = typedId(type, value);
  if (id === undefined)
    throw invalid(field, `must be ${rule}, since '${label.name}' has ${label.id_strategy} ids`);
  return id;
}

/** An id in a path or a query, where its form says which type it has: `7`, `"text"` or `U"uuid"`. */
export function parseVertexId(written: string, field: string): string {
  const uuid = written.startsWith('U"');
  let id: string | undefined;
  try {
    const value = readClientJson(written.slice(uuid ? 1 : 0), field);
    id = uuid ? typedId('U', value) : (typedId('S', value) ?? typedId('L', value));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
  }
  if (id === undefined) {
    throw invalid(
      field,
      `The vertex id must be formatted as Number/String/UUID (7, "text" or U"uuid"), but got '${written}'`,
    );
  }
  return id;
}

export function showVertexId(id: string): unknown {
  return id.startsWith('L') ? readJson(id.slice(1)) : id.slice(1);
}
