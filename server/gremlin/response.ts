import { jsonObject } from '../runtime/json.ts';
import type { Format, Frame } from './frame.ts';
import { Cursor, Malformed, TYPE, VERSION } from './graph-binary.ts';
import { intBytes, mapBytes, stringBytes, uuidBytes } from './graph-binary.ts';
import { mapOf, textOf, untyped } from './graphson.ts';

/** What an answer says besides its results. */
export interface Status {
  /** Null when the server could not read the request. */
  id: string | null;
  code: number;
  message: string;
}

const HEAD_BYTES = 160;
/** How Gremlin Server starts a frame of results, which are then not worth parsing. */
const HEAD = /^\{"requestId":"([\da-f-]{36})","status":\{"message":"","code":(2\d\d)[,}]/;
const TYPED_MAPS = 'application/vnd.gremlin-v3.0+json';

function readGraphson(data: Buffer): Status | undefined {
  const [, id, success] = HEAD.exec(data.toString('latin1', 0, HEAD_BYTES)) ?? [];
  if (id) return { id, code: Number(success), message: '' };
  const response = mapOf(jsonObject(data));
  const status = mapOf(response.get('status'));
  const code = untyped(status.get('code'));
  if (typeof code !== 'number') return undefined;
  const message = textOf(status.get('message')) ?? '';
  return { id: textOf(response.get('requestId'))?.toLowerCase() ?? null, code, message };
}

function readGraphBinary(data: Buffer): Status | undefined {
  const cursor = new Cursor(data, 1);
  try {
    const id = cursor.byte() & 1 ? null : cursor.uuid();
    return { id, code: cursor.int(), message: cursor.byte() & 1 ? '' : cursor.string() };
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

/** An answer names no format, and a server that lacks the request's falls back on another. */
export function readStatus({ data }: Frame): Status | undefined {
  return data[0] === VERSION ? readGraphBinary(data) : readGraphson(data);
}

/** An answer with no results. */
export function writeStatus({ mime, encoding }: Format, { id, code, message }: Status): Frame {
  if (encoding === 'graphson') {
    const none = mime === TYPED_MAPS ? { '@type': 'g:Map', '@value': [] } : {};
    const status = { message, code, attributes: none };
    const text = JSON.stringify({ requestId: id, status, result: { data: null, meta: none } });
    return { data: Buffer.from(text), binary: mime !== undefined };
  }
  const parts = [
    ...(id === null ? [Buffer.of(VERSION, 1)] : [Buffer.of(VERSION, 0), uuidBytes(id)]),
    ...[intBytes(code), Buffer.of(0), stringBytes(message)],
    ...[mapBytes({}), mapBytes({}), Buffer.of(TYPE.null, 1)],
  ];
  return { data: Buffer.concat(parts), binary: true };
}
