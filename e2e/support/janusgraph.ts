import { z } from 'zod';
import { openSearchUrl, password, servers, username } from '../../scripts/engines/janusgraph.mjs';
import { script } from '../../server/engines/janusgraph/client/script.ts';
import { Server } from '../../server/engines/janusgraph/client/server.ts';

export { openSearchUrl, servers };

export const credentials = { username, password };

/** The flags that name the launcher's servers, and the settings that let a part reach them. */
export const serverFlags = servers.flatMap(({ url }) => ['--server', url]);
export const engineEnv = {
  GRAPHWARDEN_ENGINE_PASSWORD: password,
  GRAPHWARDEN_OPENSEARCH_URL: openSearchUrl,
};

const connections = new Map<string, Server>();

/**
 * Runs Groovy straight on a server, given by its place among the launcher's or by its address. The script
 * sees `input`, and its last value comes back through JSON.
 */
export function groovy(on: number | string, body: string, input: unknown = null): Promise<any> {
  const url = typeof on === 'string' ? on : servers[on].url;
  if (!connections.has(url)) connections.set(url, new Server({ url, credentials }));
  const text = `def answer = { input ->\n${body}\n}\n${script().text}`;
  return connections.get(url)!.run({ name: 'a test', text }, input, z.any(), {
    signal: new AbortController().signal,
    deadlineMs: 280_000,
  });
}

/** A call straight to the cluster's OpenSearch. */
export async function openSearch(method: string, path: string, body?: unknown) {
  const response = await fetch(openSearchUrl + path, {
    method,
    headers: { 'content-type': 'application/json' },
    body: body === undefined ? undefined : JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  });
  return { status: response.status, body: (await response.json()) as any };
}

/** The tests' Elasticsearch lacks the module that deletes by a query. */
export async function deleteDocuments(index: string, query: string) {
  await openSearch('POST', `/${index}/_refresh`);
  const { body } = await openSearch('GET', `/${index}/_search?size=10000&q=${query}`);
  const lines = body.hits.hits.map(
    ({ _id }: { _id: string }) => `${JSON.stringify({ delete: { _id } })}\n`,
  );
  const headers = { 'content-type': 'application/x-ndjson' };
  await (
    await fetch(`${openSearchUrl}/${index}/_bulk?refresh=true`, {
      method: 'POST',
      headers,
      body: lines.join(''),
    })
  ).text();
}

/** Groovy after which a server sees the settings that another has stored, though its database cache is on. */
export const REREAD =
  'org.janusgraph.graphdb.management.ConfigurationManagementGraph.instance.@graph.getDBCacheInvalidationService().clearDBCache()';
