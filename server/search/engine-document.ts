/** The documents of an index that an engine owns. Their form is the engine's, and is only compared here. */
import { readJson } from '../runtime/exact-json.ts';
import { isJsonObject } from '../runtime/json.ts';
import type { JsonObject } from '../runtime/json.ts';

export interface Fields {
  readonly source: JsonObject;
  /** The fields that hold a list or a set, whose order means nothing to a search. A point's order does. */
  readonly many?: readonly string[];
}

export interface EngineDocument extends Fields {
  /** As the engine would send it. It is written as it is, so no number or date is ever converted. */
  readonly json: string;
}

export function engineDocument(json: string, many: readonly string[]): EngineDocument {
  let source: JsonObject | undefined;
  return {
    json,
    many,
    // A document that the index lacks is never looked into.
    get source(): JsonObject {
      return (source ??= readJson(json) as JsonObject);
    },
  };
}

function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isJsonObject(value))
    return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const members = Object.entries(value).map(
    ([name, one]) => `${canonical(name)}:${canonical(one)}`,
  );
  return `{${members.sort().join()}}`;
}

/** JanusGraph leaves an empty list where it has removed a field's last value. */
function filled({ source }: Fields): [string, unknown][] {
  return Object.entries(source).filter(([, value]) => !Array.isArray(value) || value.length > 0);
}

/** No search by a field finds it. JanusGraph leaves one where it has removed an element's last indexed property. */
export function isBlank(document: Fields): boolean {
  return filled(document).length === 0;
}

export function sameFields(a: Fields | null, b: Fields | null): boolean {
  if (!a || !b) return a === b;
  const many = a.many ?? b.many ?? [];
  const formOf = (name: string, value: unknown): string =>
    Array.isArray(value) && many.includes(name)
      ? `[${value.map(canonical).sort().join()}]`
      : canonical(value);
  const [left, right] = [filled(a), new Map(filled(b))];
  return (
    left.length === right.size &&
    left.every(
      ([name, value]) => right.has(name) && formOf(name, value) === formOf(name, right.get(name)),
    )
  );
}
