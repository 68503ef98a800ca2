/** Clients' JSON, in which a long keeps its digits as a bigint. */
import { messageOf } from '../runtime/errors.ts';
import { parseExactly } from '../runtime/exact-json.ts';
import { isJsonObject } from '../runtime/json.ts';
import { invalid } from './errors.ts';
import { limits } from './limits.ts';

/** Reads what a client sent as `field`, and refuses what PostgreSQL could not store. */
export function readClientJson(text: string, field: string): unknown {
  let value: unknown;
  try {
    value = parseExactly(text);
  } catch (error) {
    const reason = error instanceof RangeError ? 'it is nested too deeply' : messageOf(error);
    throw invalid(field, `must be valid JSON (${reason.slice(0, 200)})`);
  }
  checkStorable(value, field);
  return value;
}

export function checkStorable(value: unknown, field: string, depth = 0): void {
  if (typeof value === 'string' && /[\0\p{Surrogate}]/u.test(value)) {
    throw invalid(field, 'must be valid Unicode, without NUL');
  }
  if (typeof value === 'number' && !Number.isFinite(value))
    throw invalid(field, 'is too large a number');
  if (Object.is(value, -0)) throw invalid(field, 'is a negative zero, which would be stored as 0');
  if (typeof value !== 'object' || value === null) return;
  if (depth >= limits.nesting) throw invalid(field, `is nested more than ${limits.nesting} deep`);
  for (const [key, item] of Object.entries(value)) {
    if (key === '__proto__') throw invalid(field, 'must not have a field named __proto__');
    checkStorable(key, field);
    checkStorable(item, `${field}.${key}`, depth + 1);
  }
}

/** The library's own writer would take a user's object with `isLosslessNumber` for a number. */
export function writeJson(value: unknown): string {
  if (typeof value === 'bigint') return value.toString();
  if (Array.isArray(value)) return `[${value.map(writeJson).join(',')}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${fields.map(([key, item]) => `${JSON.stringify(key)}:${writeJson(item)}`).join(',')}}`;
}
