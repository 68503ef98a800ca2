// Gremlin Server interrupts a request at its `evaluationTimeout`. Nothing else ends one outside a session.
import { stringify } from 'lossless-json';
import { isJsonObject } from '../runtime/json.ts';
import type { JsonObject } from '../runtime/json.ts';
import type { Query } from './aliases.ts';
import type { Format, Frame } from './frame.ts';
import { Cursor, intBytes, stringBytes, TYPE } from './graph-binary.ts';
import { parseToRewrite } from './graphson.ts';

const KEY = 'evaluationTimeout';
/** The server looks for this in a script's text, adds up what it finds, and lets that override any argument. */
const IN_SCRIPT =
  /\.with\((?:['"](?:evaluation|scriptEvaluation)Timeout['"]|[\w.]*ARGS_(?:SCRIPT_)?EVAL_TIMEOUT),(\d+)[Ll]?\)/g;

/** The deadline that a script sets itself. Zero means none at all. */
export function deadlineIn(script = ''): number | undefined {
  if (!/Timeout|TIMEOUT/.test(script)) return undefined;
  const found = [...script.replace(/\s/g, '').matchAll(IN_SCRIPT)];
  return found.length ? found.reduce((sum, [, ms]) => sum + Number(ms), 0) : undefined;
}

export function isGroovy({ script, language = 'gremlin-groovy' }: Query): boolean {
  return !!script && language === 'gremlin-groovy';
}

/** For HTTP, which takes no such argument. It changes neither the script's result nor its line numbers. */
export function scriptWithDeadline(script: string, ms: number): string {
  return `assert ".with('${KEY}',${ms})";${script}`;
}

/** The server keeps the last of two arguments that have one name. */
export function frameWithDeadline(
  { data, binary }: Frame,
  { encoding }: Format,
  ms: number,
): Frame {
  const start = binary ? 1 + (data[0] ?? 0) : 0;
  if (encoding === 'graphbinary') {
    const cursor = new Cursor(data, start + 1);
    // The id, the op and the processor come before the count of the arguments.
    void [cursor.uuid(), cursor.string(), cursor.string()];
    const entry = [
      Buffer.of(TYPE.string, 0),
      stringBytes(KEY),
      Buffer.of(TYPE.int, 0),
      intBytes(ms),
    ];
    const longer = Buffer.concat([data, ...entry]);
    longer.writeInt32BE(data.readInt32BE(cursor.at) + 1, cursor.at);
    return { data: longer, binary };
  }
  const request = parseToRewrite(data.toString('utf8', start));
  const args = argsOf(request as JsonObject);
  if (Array.isArray(args['@value'])) args['@value'].push(KEY, ms);
  else args[KEY] = ms;
  return {
    data: Buffer.concat([data.subarray(0, start), Buffer.from(stringify(request) ?? '')]),
    binary,
  };
}

function argsOf(request: JsonObject): JsonObject {
  const flat = request['@value'];
  const args: unknown = Array.isArray(flat) ? flat[flat.indexOf('args') + 1] : request.args;
  return isJsonObject(args) ? args : {};
}
