import { graphClient } from './native.ts';

/** A client of one graph on one built-in server. */
export const graphOn = (server: { url: string }, name: string, space?: string) =>
  graphClient(server.url, name, {}, space);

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
