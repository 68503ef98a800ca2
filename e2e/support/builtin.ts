import { http } from './http.ts';

export const DROP = "?confirm_message=I'm sure to drop the graph";

/** Native calls on one graph of one built-in server. */
export function graphOn(server: { url: string }, name: string, space = 'DEFAULT') {
  const url = `${server.url}/graphspaces/${space}/graphs/${name}`;
  return {
    url,
    get: (path = '', query: Record<string, unknown> = {}) => {
      const values = Object.entries(query).map(([key, value]) => [
        key,
        typeof value === 'object' ? JSON.stringify(value) : String(value),
      ]);
      return http('GET', `${url}${path}?${new URLSearchParams(values)}`);
    },
    post: (path: string, body: unknown) => http('POST', url + path, body),
    put: (path: string, body: unknown) => http('PUT', url + path, body),
    delete: (path: string) => http('DELETE', url + path),
  };
}

export const vertexPath = (id: string | number) =>
  `/graph/vertices/${encodeURIComponent(JSON.stringify(id))}`;
export const edgePath = (id: string) => `/graph/edges/${encodeURIComponent(id)}`;

/** Elements of the `social` template. */
export const person = (name: string, more: object = {}) => ({
  label: 'person',
  properties: { name, ...more },
});
export const knows = (from: string, to: string, properties: object = {}) => ({
  label: 'knows',
  outV: `1:${from}`,
  inV: `1:${to}`,
  properties,
});

/** The value of a metric that has no labels. */
export async function metric(server: { url: string }, name: string) {
  const { body } = await http('GET', `${server.url}/metrics`);
  return Number(new RegExp(`^${name} (\\S+)$`, 'm').exec(body)![1]);
}
