import { isJsonObject } from '../runtime/json.ts';
import type { Document, IndexShape, Value } from './backend.ts';

/** Fields go by place, so that users' names never mean anything to a backend. */
export const fieldName = (field: number): string => `f${field}`;

/** A long that a double cannot hold travels as text, which no JSON parser rounds. */
export function storedValue(value: Value): string | number | boolean {
  return typeof value === 'bigint' ? value.toString() : value;
}

/** What JSON may have to escape. The test is much quicker than `JSON.stringify`, and most text passes it. */
const SPECIAL = /[^ !#-[\]-\ud7ff\ue000-\uffff]/;

export function jsonOf(value: Value): string {
  return typeof value === 'string' && !SPECIAL.test(value)
    ? `"${value}"`
    : JSON.stringify(storedValue(value));
}

/** The JSON that every backend keeps for a document. */
export function writeDocument(id: string, document: Document): string {
  let json = `{"id":${jsonOf(id)}`;
  document.forEach((values, field) => {
    if (values.length) json += `,"${fieldName(field)}":[${values.map(jsonOf).join()}]`;
  });
  return `${json}}`;
}

/** Takes whatever is there, as someone may have edited it: that must show as a difference. */
export function readDocument(index: IndexShape, stored: unknown): Document {
  return index.fields.map(({ type }, field) => {
    const values = [(isJsonObject(stored) ? stored[fieldName(field)] : undefined) ?? []].flat();
    return values.map((value) =>
      type === 'long' && typeof value === 'string' && /^-?\d+$/.test(value)
        ? BigInt(value)
        : (value as Value),
    );
  });
}
