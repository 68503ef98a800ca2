import { parse, stringify } from 'lossless-json';
import { REPLICA_HEADER } from '../../contract/api/answer-headers.ts';
import { limits } from '../../contract/limits.ts';
import { bounded } from '../../gremlin/console-script.ts';
import { isJsonObject, jsonObject } from '../../runtime/json.ts';
import type { JsonObject } from '../../runtime/json.ts';
import { readText } from '../../runtime/read-text.ts';
import { MOST_NEIGHBOURS } from '../console.ts';
import type { ConsoleCall, Rows } from '../console.ts';
import { graphTarget } from './requests/path.ts';
import { bindingName } from './words.ts';

const UUID = /^"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}"$/;

/** An answer does not tell a UUID from text that looks like one. */
const spellings = (id: string): string[] => (UUID.test(id) ? [id, `U${id}`] : [id]);

/** Cypher gives an element's own fields with an underscore, among its properties. */
function asElement(_: string, value: unknown): unknown {
  if (!isJsonObject(value) || (value._type !== 'node' && value._type !== 'relationship'))
    return value;
  const { _type, _id: id, _label: label, _outV: outV, _inV: inV, ...properties } = value;
  return { id, label, type: _type === 'node' ? 'vertex' : 'edge', outV, inV, properties };
}

export async function askHugeGraph(call: ConsoleCall, signal: AbortSignal): Promise<Rows> {
  const { language, text, graph, credentials, pass, replica } = call;
  const headers = new Headers({ 'content-type': 'application/json' });
  const basic =
    credentials &&
    Buffer.from(`${credentials.username}:${credentials.password}`).toString('base64');
  if (pass ?? basic) headers.set('authorization', pass ? `Bearer ${pass}` : `Basic ${basic}`);
  if (replica) headers.set(REPLICA_HEADER, replica);

  async function ask(path: string, key: string, body?: string): Promise<Rows> {
    const method = body === undefined ? 'GET' : 'POST';
    const response = await fetch(new URL(path, call.gateway), {
      method,
      headers,
      body,
      signal,
      redirect: 'error',
    });
    const words = await readText(response, limits.consoleBytes);
    if (!response.ok) {
      const { message } = jsonObject(words) ?? {};
      throw new Error(
        (typeof message === 'string' && message) || `The answer was ${response.status}.`,
      );
    }
    const { status, result, [key]: listed } = parse(words, asElement) as JsonObject;
    // Cypher fails with the HTTP status 200.
    if (isJsonObject(status) && Number(status.code) >= 400) throw new Error(String(status.message));
    const rows = isJsonObject(result) ? result[key] : listed;
    return {
      rows: Array.isArray(rows) ? rows : [],
      replica: response.headers.get(REPLICA_HEADER) ?? undefined,
    };
  }
  const list = (route: string, query: [string, string][]): Promise<Rows> =>
    ask(
      `${graphTarget(graph)}/${route}?${new URLSearchParams(query).toString()}`,
      route.replace(/.*\//, ''),
    );

  if (language === 'cypher') return ask(`${graphTarget(graph)}/cypher`, 'data', text);
  if (language === 'label')
    return list('graph/vertices', [
      ['label', text],
      ['limit', String(limits.consoleRows + 1)],
    ]);
  if (language === 'gremlin') {
    const name = bindingName(graph);
    const aliases = { graph: name, g: `__g_${name}` };
    return ask(
      '/gremlin',
      'data',
      JSON.stringify({ gremlin: bounded(text, call.deadlineMs), aliases }),
    );
  }
  const found = await Promise.all(
    spellings(text).map((id) =>
      list('graph/edges', [
        ['vertex_id', id],
        ['direction', 'BOTH'],
        ['limit', String(MOST_NEIGHBOURS + 1)],
      ]),
    ),
  );
  const all = found.flatMap(({ rows }) => rows.filter(isJsonObject));
  const edges = all.slice(0, MOST_NEIGHBOURS);
  const ids = new Set(
    edges.flatMap(({ outV, inV }) => [outV, inV].flatMap((id) => spellings(stringify(id) ?? ''))),
  );
  const ends = ids.size
    ? await list(
        'traversers/vertices',
        [...ids].map((id) => ['ids', id]),
      )
    : { rows: [] };
  return { ...ends, rows: [...ends.rows, ...edges], more: all.length > edges.length };
}
