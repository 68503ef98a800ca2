import { isJsonObject } from '../../runtime/json.ts';
import { dateMs } from '../../store/graph-data/rows.ts';
import type { PropertyKey } from '../../store/graph-data/schema-document.ts';
import { invalid } from '../errors.ts';
import { writeJson } from '../json.ts';

interface ValueType {
  rule: string;
  /** The value's one stored form, or undefined when it is not of this type. */
  read(value: unknown): unknown;
}

function integer(bits: bigint): ValueType {
  const max = 2n ** (bits - 1n) - 1n;
  const min = -max - 1n;
  return {
    rule: `a whole number from ${min} to ${max}, written in digits`,
    read(value) {
      // A number beyond the safe range was written with a fraction or an exponent, and has been rounded.
      if (typeof value !== 'bigint' && !Number.isSafeInteger(value)) return undefined;
      const whole = value as number | bigint;
      return whole >= min && whole <= max ? whole : undefined;
    },
  };
}

function readDouble(value: unknown): number | undefined {
  const double = typeof value === 'bigint' ? Number(value) : value;
  return typeof double === 'number' && Number.isFinite(double) ? double : undefined;
}

/** Rounds to 32 bits, and gives the shortest decimal that means that float. */
function readFloat(value: unknown): number | undefined {
  const float = Math.fround(readDouble(value) ?? NaN);
  if (!Number.isFinite(float)) return undefined;
  for (let digits = 1; ; digits++) {
    const short = Number(float.toPrecision(digits));
    if (Math.fround(short) === float) return short;
  }
}

const DATE = /^\d{4}(-\d\d(-\d\d( \d\d:\d\d:\d\d(\.\d{3})?)?)?)?$/;
const EARLIEST = '0000-01-01 00:00:00.000';

function readDate(value: unknown): string | undefined {
  const written =
    typeof value === 'string' && DATE.test(value)
      ? value + EARLIEST.slice(value.length)
      : undefined;
  const date = new Date(
    written ? dateMs(written) : Number.isSafeInteger(value) ? Number(value) : NaN,
  );
  if (Number.isNaN(date.getTime())) return undefined;
  const stored = date.toISOString().replace('T', ' ').slice(0, -1);
  // JavaScript would take 30 February for a day in March.
  return DATE.test(stored) && stored === (written ?? stored) ? stored : undefined;
}

export function readUuid(value: unknown): string | undefined {
  const parts =
    typeof value === 'string' &&
    /^([\da-f]{8})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{12})$/i.exec(value);
  return parts ? parts.slice(1).join('-').toLowerCase() : undefined;
}

function readBlob(value: unknown): string | undefined {
  if (Array.isArray(value)) {
    const bytes = value.every((byte) => Number.isInteger(byte) && byte >= -128 && byte <= 255);
    return bytes ? Buffer.from(value as number[]).toString('base64') : undefined;
  }
  if (typeof value !== 'string') return undefined;
  const hex = /^0x[\da-f]*$/i.test(value) && value.length % 2 === 0;
  const stored = (hex ? Buffer.from(value.slice(2), 'hex') : Buffer.from(value, 'base64')).toString(
    'base64',
  );
  return hex || stored.replaceAll('=', '') === value.replace(/={1,2}$/, '') ? stored : undefined;
}

/** Orders an object's fields, so that equal values have equal JSON. */
function ordered(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(ordered);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, ordered(value[key])]),
  );
}

/** The types whose stored values compare as what they stand for. */
export const ORDERED = ['BYTE', 'INT', 'LONG', 'FLOAT', 'DOUBLE', 'DATE'];

export const VALUE_TYPES: Record<PropertyKey['data_type'], ValueType> = {
  TEXT: { rule: 'text', read: (value) => (typeof value === 'string' ? value : undefined) },
  BOOLEAN: {
    rule: 'true or false',
    read: (value) => (typeof value === 'boolean' ? value : undefined),
  },
  BYTE: integer(8n),
  INT: integer(32n),
  LONG: integer(64n),
  FLOAT: { rule: 'a number that fits a 32-bit float', read: readFloat },
  DOUBLE: { rule: 'a number', read: readDouble },
  DATE: {
    rule: 'a date, as yyyy-MM-dd[ HH:mm:ss[.SSS]] or milliseconds since 1970',
    read: readDate,
  },
  UUID: { rule: 'a UUID', read: readUuid },
  BLOB: { rule: 'Base64, 0x and hex digits, or a list of bytes', read: readBlob },
  OBJECT: { rule: 'a value other than null', read: (value) => ordered(value) ?? undefined },
};

/** One value of the key's type, whatever its cardinality. */
export function readItem(key: PropertyKey, value: unknown, field: string): unknown {
  const type = VALUE_TYPES[key.data_type];
  const stored = type.read(value);
  if (stored === undefined) throw invalid(field, `must be ${type.rule} (${key.data_type})`);
  return stored;
}

/** A property's value in its stored form. For a list or a set, one value stands for a list of one. */
export function readValue(key: PropertyKey, value: unknown, field: string): unknown {
  if (key.cardinality === 'SINGLE') return readItem(key, value, field);
  const items = Array.isArray(value)
    ? value.map((item, place) => readItem(key, item, `${field}.${place}`))
    : [readItem(key, value, field)];
  if (key.cardinality === 'LIST') return items;
  return [...new Map(items.map((item) => [writeJson(item), item])).values()];
}
