import { parse } from 'lossless-json';
import { isJsonObject } from '../runtime/json.ts';

/** For a request that is written again. Numbers keep their digits, and a repeated key its last value, as on the server. */
export function parseToRewrite(text: string): unknown {
  return parse(text, null, { onDuplicateKey: ({ newValue }) => newValue });
}

/** A value without the type that GraphSON wraps round it: `{@type, @value}`, or `[class, value]` in 1.0. */
export function untyped(value: unknown): unknown {
  if (isJsonObject(value) && '@type' in value) return value['@value'];
  const named = Array.isArray(value) && value.length === 2 && /^java\./.test(textOr(value[0]));
  return named ? (value[1] as unknown) : value;
}

function textOr(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function textOf(value: unknown): string | undefined {
  const inner = untyped(value);
  return typeof inner === 'string' ? inner : undefined;
}

/** The entries of a map of any version whose keys are strings. Anything but a map has none. */
export function mapOf(value: unknown): Map<string, unknown> {
  if (!isJsonObject(value)) return new Map();
  const flat = value['@type'] === 'g:Map' ? value['@value'] : undefined;
  if (!Array.isArray(flat)) {
    return new Map(Object.entries(value).filter(([key]) => key !== '@class'));
  }
  const map = new Map<string, unknown>();
  for (let at = 0; at + 1 < flat.length; at += 2) {
    const key: unknown = flat[at];
    if (typeof key === 'string') map.set(key, flat[at + 1]);
  }
  return map;
}
