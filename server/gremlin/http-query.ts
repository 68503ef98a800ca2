import { jsonObject } from '../runtime/json.ts';
import type { Query } from './aliases.ts';
import { NO_ARGS, readJsonArgs, readRequest } from './request.ts';

const OPEN_BRACE = 0x7b;

/**
 * The query of a GET, as Netty reads it for the server: a semicolon separates too, `#` ends it, and
 * a second `?` is part of a name. Of a parameter that is repeated, the server takes the first.
 */
export function queryOfParameters(search: string): Query {
  const parameters = new URLSearchParams(`?${search.replace(/#.*/s, '').replaceAll(';', '&')}`);
  const aliases = new Map<string, string>();
  const bindings = new Set<string>();
  for (const [key, value] of parameters) {
    const [, group, name = ''] = /^(aliases|bindings)\.(.*)/s.exec(key) ?? [];
    if (group === 'bindings') bindings.add(name);
    if (group === 'aliases' && !aliases.has(name)) aliases.set(name, value);
  }
  return { script: parameters.get('gremlin') ?? undefined, aliases, bindings };
}

/** The query of a POST: plain JSON, or a whole request as drivers send it. An unreadable one is empty. */
export function queryOfBody(body: Buffer, contentType = ''): Query {
  if (!contentType.startsWith('application/vnd.')) return readJsonArgs(jsonObject(body));
  const request = readRequest({ data: body, binary: body[0] !== OPEN_BRACE });
  // A server that lacks the type's serializer reads the body as plain JSON.
  if ('unreadable' in request) return body[0] === OPEN_BRACE ? queryOfBody(body) : NO_ARGS;
  return request;
}
