export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined when it is not JSON. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The object that a body holds, or undefined when it holds anything else. */
export function jsonObject(body: { toString(): string }): JsonObject | undefined {
  const value = tryJson(body.toString());
  return isJsonObject(value) ? value : undefined;
}
