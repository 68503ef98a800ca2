import { http } from './http.ts';

export const CONFIRM_DROP = "?confirm_message=I'm sure to drop the graph";

/** A client of HugeGraph's REST routes for one graph, at a gateway or a server. */
export function graphClient(
  url: string,
  name: string,
  headers: Record<string, string> = {},
  space = 'DEFAULT',
) {
  const graphUrl = `${url}/graphspaces/${space}/graphs/${name}`;
  const call = (method: string, path: string, body?: unknown) =>
    http(method, graphUrl + path, body, headers);

  /** Gives the body, and throws unless the call succeeds. */
  async function ok(method: string, path: string, body?: unknown) {
    const answer = await call(method, path, body);
    if (answer.status < 300) return answer.body;
    throw new Error(
      `${method} ${name}${path}: ${answer.status} ${answer.body.message ?? answer.body}`,
    );
  }
  const addKey = (key: string) =>
    ok('POST', '/schema/propertykeys', { name: key, data_type: 'TEXT', cardinality: 'SINGLE' });

  return {
    name,
    url: graphUrl,
    call,
    /** A value of `query` that is an object is sent as JSON. */
    get: (path = '', query: Record<string, unknown> = {}) => {
      const values = Object.entries(query).map(([key, value]) => [
        key,
        typeof value === 'object' ? JSON.stringify(value) : String(value),
      ]);
      return call('GET', `${path}?${new URLSearchParams(values)}`);
    },
    post: (path: string, body: unknown) => call('POST', path, body),
    put: (path: string, body: unknown) => call('PUT', path, body),
    delete: (path: string) => call('DELETE', path),
    ok,
    addKey,
    create: (config: object = {}) =>
      call('POST', '', { backend: 'hstore', serializer: 'binary', store: name, ...config }),
    drop: () => call('DELETE', CONFIRM_DROP),
    /** The label `person`, whose key is `name`. */
    async addPeople() {
      await addKey('name');
      const label = {
        name: 'person',
        id_strategy: 'PRIMARY_KEY',
        properties: ['name'],
        primary_keys: ['name'],
      };
      await ok('POST', '/schema/vertexlabels', label);
    },
    /** Gives `person` an optional property. */
    appendToPeople: (key: string) =>
      ok('PUT', '/schema/vertexlabels/person?action=append', {
        name: 'person',
        properties: [key],
        nullable_keys: [key],
      }),
    addPerson: (properties: object) =>
      call('POST', '/graph/vertices', { label: 'person', properties }),
    gremlin: (gremlin: string) => {
      const aliases = { graph: `${space}-${name}`, g: `__g_${space}-${name}` };
      return http(
        'POST',
        `${url}/gremlin`,
        { gremlin, language: 'gremlin-groovy', aliases },
        headers,
      );
    },
  };
}

export type GraphClient = ReturnType<typeof graphClient>;

/** The replica that a gateway's answer came from. */
export const replicaOf = (answer: { headers: Headers }) =>
  answer.headers.get('x-graphwarden-replica');
