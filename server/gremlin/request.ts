import { isJsonObject, jsonObject, tryJson } from '../runtime/json.ts';
import type { Query } from './aliases.ts';
import type { Format, Frame } from './frame.ts';
import { Cursor, Malformed, Opaque, TYPE, VERSION } from './graph-binary.ts';
import { mapBytes, stringBytes, uuidBytes } from './graph-binary.ts';
import { mapOf, textOf, untyped } from './graphson.ts';
import { shapeOfBinaryBytecode, shapeOfJsonBytecode } from './shape.ts';

/** What routing needs of a request. The frame itself is passed on as it came. */
export interface GremlinRequest extends Query {
  /** In lower case, as the server writes it in answers. */
  id: string;
  op: string;
  format: Format;
  session: string | undefined;
  /** The answer to a challenge, in base64. */
  sasl: string | undefined;
  /** It is the bytecode of a commit or a rollback. */
  endsTransaction: boolean;
  /** The deadline that it asks for. */
  evaluationTimeout?: number | undefined;
}

export interface Unreadable {
  unreadable: string;
  id: string | undefined;
  /** Undefined when the sender could read no answer that can be written here. */
  format: Format | undefined;
}

type Args = Omit<GremlinRequest, 'id' | 'op' | 'format'>;

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;
/** How a key of under 256 bytes starts. */
const KEY = Buffer.of(TYPE.string, 0, 0, 0, 0);
/** The search for the end of an opaque value may read a frame this many times over. */
const MOST_PASSES = 8;
/** What a try that throws costs that search, however little it read. */
const ERROR_BYTES = 128;

export const NO_ARGS: Readonly<Args> = {
  script: undefined,
  aliases: new Map(),
  bindings: new Map(),
  session: undefined,
  sasl: undefined,
  endsTransaction: false,
};

/** Reads the arguments of a GraphSON request, or the body of a plain HTTP one. */
export function readJsonArgs(value: unknown): Args {
  const args = mapOf(value);
  const aliases = new Map<string, string>();
  for (const [alias, target] of mapOf(args.get('aliases'))) {
    if (typeof target === 'string') aliases.set(alias, target);
  }
  const gremlin = untyped(args.get('gremlin'));
  const sources = isJsonObject(gremlin) && !gremlin.step ? gremlin.source : undefined;
  const timeout = untyped(args.get('evaluationTimeout'));
  return {
    script: typeof gremlin === 'string' ? gremlin : undefined,
    language: textOf(args.get('language')),
    steps: isJsonObject(gremlin) ? shapeOfJsonBytecode(args.get('gremlin')) : undefined,
    evaluationTimeout: typeof timeout === 'number' ? timeout : undefined,
    aliases,
    bindings: new Map(
      [...mapOf(args.get('bindings'))].map(([name, given]) => [
        name,
        typeof given === 'string' ? given : undefined,
      ]),
    ),
    session: textOf(args.get('session')),
    sasl: textOf(args.get('sasl')),
    endsTransaction: Array.isArray(sources) && Array.isArray(sources[0]) && sources[0][0] === 'tx',
  };
}

function readGraphson(body: Buffer, format: Format): GremlinRequest | Unreadable {
  const json = jsonObject(body);
  if (!json) return { unreadable: 'it is not a JSON object', id: undefined, format };
  const message = mapOf(json);
  const id = textOf(message.get('requestId'))?.toLowerCase();
  if (id === undefined || !UUID.test(id)) {
    return { unreadable: 'its requestId is not a UUID', id: undefined, format };
  }
  const op = textOf(message.get('op'));
  if (op === undefined) return { unreadable: 'it has no op', id, format };
  return { id, op, format, ...readJsonArgs(message.get('args')) };
}

function readArg(cursor: Cursor, args: Args): void {
  const key = cursor.text();
  if (key === 'session' || key === 'sasl' || key === 'language') {
    args[key] = cursor.text();
  } else if (key === 'evaluationTimeout') {
    args[key] = cursor.integer();
  } else if (key === 'gremlin') {
    if (cursor.bytes[cursor.at] === TYPE.bytecode) args.steps = shapeOfBinaryBytecode(cursor);
    const ahead = new Cursor(cursor.bytes, cursor.at);
    args.endsTransaction =
      ahead.enters(TYPE.bytecode) &&
      ahead.int() === 0 &&
      ahead.int() > 0 &&
      ahead.string() === 'tx';
    args.script = cursor.text();
  } else if (key === 'aliases' && cursor.enters(TYPE.map)) {
    const aliases = (args.aliases = new Map<string, string>());
    for (let left = cursor.count(); left > 0; left--) {
      const [alias, target] = [cursor.text(), cursor.text()];
      if (alias !== undefined && target !== undefined) aliases.set(alias, target);
    }
  } else if (key === 'bindings' && cursor.enters(TYPE.map)) {
    const bindings = (args.bindings = new Map<string, string | undefined>());
    for (let left = cursor.count(); left > 0; left--)
      bindings.set(
        cursor.text() ?? '',
        cursor.enters(TYPE.string) ? cursor.string() : void cursor.skip(),
      );
  } else {
    cursor.skip();
  }
}

/**
 * Reads the `count` arguments that follow an opaque value. They start at the first place from which that
 * many entries end with the frame: from an earlier one, within the value, there would be more.
 */
function readLastArgs({ bytes, at }: Cursor, count: number, args: Args): Args | undefined {
  let budget = MOST_PASSES * Math.max(bytes.length, 64 * 1024);
  for (let start = bytes.indexOf(KEY, at); start >= 0 && budget > 0;) {
    const cursor = new Cursor(bytes, start);
    const found = { ...args };
    try {
      let left = count;
      for (; left > 0 && cursor.at < bytes.length; left--) readArg(cursor, found);
      if (left === 0 && cursor.at === bytes.length) return found;
    } catch (error) {
      if (!(error instanceof Malformed || error instanceof Opaque)) throw error;
      budget -= ERROR_BYTES;
    }
    budget -= cursor.at - start;
    start = bytes.indexOf(KEY, start + 1);
  }
  return undefined;
}

function readBinaryArgs(cursor: Cursor): Args {
  const args = { ...NO_ARGS };
  for (let left = cursor.count() - 1; left >= 0; left--) {
    try {
      readArg(cursor, args);
    } catch (error) {
      const rest = error instanceof Opaque && (left ? readLastArgs(cursor, left, args) : args);
      if (!rest) throw error;
      return rest;
    }
  }
  return args;
}

function readGraphBinary(body: Buffer, format: Format): GremlinRequest | Unreadable {
  const cursor = new Cursor(body);
  let id: string | undefined;
  try {
    if (cursor.byte() < 0x80) throw new Malformed('it does not start with a version');
    id = cursor.uuid();
    const op = cursor.string();
    cursor.string();
    return { id, op, format, ...readBinaryArgs(cursor) };
  } catch (error) {
    if (!(error instanceof Malformed || error instanceof Opaque)) throw error;
    return { unreadable: error.message, id, format };
  }
}

/** It never throws, and takes time and memory in proportion to the frame. */
export function readRequest({ data, binary }: Frame): GremlinRequest | Unreadable {
  if (!binary) return readGraphson(data, { mime: undefined, encoding: 'graphson' });
  const start = 1 + (data[0] ?? 0);
  const mime = data.toString('latin1', 1, start);
  const body = data.subarray(start);
  if (/^[\w.+-]+\/[ -~]+$/.test(mime) && start <= data.length) {
    if (mime.includes('json')) return readGraphson(body, { mime, encoding: 'graphson' });
    if (mime.includes('graphbinary')) {
      return readGraphBinary(body, { mime, encoding: 'graphbinary' });
    }
    return {
      unreadable: 'it is neither GraphSON nor GraphBinary',
      id: undefined,
      format: undefined,
    };
  }
  const format = { mime: 'application/json', encoding: 'graphson' } as const;
  return { unreadable: 'it does not start with a MIME type', id: undefined, format };
}

/** A frame or an HTTP body, in any encoding, with another script in place of its own. */
export function withScript(data: Buffer, was: string, now: string): Buffer {
  const argument = (script: string): Buffer =>
    Buffer.concat([stringBytes('gremlin'), Buffer.of(TYPE.string, 0), stringBytes(script)]);
  const own = argument(was);
  const at = data.indexOf(own);
  if (at >= 0)
    return Buffer.concat([data.subarray(0, at), argument(now), data.subarray(at + own.length)]);
  // A binary frame's MIME type comes after its length, which may be the code of a quote.
  const start = data.indexOf('{');
  let before: unknown;
  const swap = (token: string): string => {
    const key = before;
    before = tryJson(token);
    return key === 'gremlin' && before === was ? JSON.stringify(now) : token;
  };
  const json = data.toString('utf8', start).replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, swap);
  return Buffer.concat([data.subarray(0, start), Buffer.from(json)]);
}

interface OwnRequest {
  id: string;
  op: string;
  processor: string;
  args: Record<string, string>;
}

export function writeRequest(
  { mime, encoding }: Format,
  { id, op, processor, args }: OwnRequest,
): Frame {
  const body =
    encoding === 'graphson'
      ? [Buffer.from(JSON.stringify({ requestId: id, op, processor, args }))]
      : [
          Buffer.of(VERSION),
          uuidBytes(id),
          stringBytes(op),
          stringBytes(processor),
          mapBytes(args),
        ];
  const head = mime === undefined ? [] : [Buffer.of(mime.length), Buffer.from(mime, 'latin1')];
  return { data: Buffer.concat([...head, ...body]), binary: mime !== undefined };
}
