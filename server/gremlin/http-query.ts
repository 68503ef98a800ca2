import { jsonObject } from '../runtime/json.ts';
import type { JsonObject } from '../runtime/json.ts';
import type { Query } from './aliases.ts';
import { parseToRewrite } from './graphson.ts';
import { NO_ARGS, readJsonArgs, readRequest } from './request.ts';

const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/**
 * The query of a GET, as Netty reads it for the server: a semicolon separates too, `#` ends it, and
 * a second `?` is part of a name. Of a parameter that is repeated, the server takes the first.
 */
export function requestOfParameters(
  search: string,
): { gremlin?: string; language?: string } & Record<'aliases' | 'bindings', JsonObject> {
  const parameters = new URLSearchParams(`?${search.replace(/#.*/s, '').replaceAll(';', '&')}`);
  const group = (prefix: string): JsonObject =>
    Object.fromEntries(
      [...parameters.keys()]
        .filter((key) => key.startsWith(prefix))
        .map((key) => [key.slice(prefix.length), parameters.get(key)]),
    );
  const [gremlin, language] = ['gremlin', 'language'].map(
    (key) => parameters.get(key) ?? undefined,
  );
  return { gremlin, language, aliases: group('aliases.'), bindings: group('bindings.') };
}

export function queryOfParameters(search: string): Query {
  return readJsonArgs(requestOfParameters(search));
}

/** Up to the brace that closes the first: the server reads one JSON value, and ignores what follows. */
function firstValue(body: Buffer): Buffer {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < body.length; at++) {
    const byte = body[at];
    if (inString && byte === BACKSLASH) at++;
    else if (byte === QUOTE) inString = !inString;
    else if (inString) continue;
    else if (byte === OPEN_BRACE) depth++;
    else if (byte === CLOSE_BRACE && --depth === 0) return body.subarray(0, at + 1);
  }
  return body;
}

/** A POST of plain JSON, to be written again: each number keeps its digits. An unreadable one is empty. */
export function requestOfBody(body: Buffer): JsonObject {
  try {
    return { ...(parseToRewrite(firstValue(body).toString()) as object) };
  } catch {
    return {};
  }
}

/** The query of a POST: plain JSON, or a whole request as drivers send it. An unreadable one is empty. */
export function queryOfBody(body: Buffer, contentType = ''): Query {
  if (!contentType.startsWith('application/vnd.'))
    return readJsonArgs(jsonObject(body) ?? jsonObject(firstValue(body)));
  const binary = body[0] !== OPEN_BRACE;
  const request = readRequest({ data: binary ? body : firstValue(body), binary });
  // A server that lacks the type's serializer reads the body as plain JSON.
  if ('unreadable' in request) return binary ? NO_ARGS : queryOfBody(body);
  return request;
}
