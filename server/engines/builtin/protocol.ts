import { graphTarget, readPath } from '../hugegraph/requests/path.ts';
import { badRequest } from '../hugegraph/requests/replies.ts';
import { classifyRest, plainRoute } from '../hugegraph/requests/rest.ts';
import { hugegraphProtocol } from '../hugegraph/protocol.ts';
import type { Classified, ClientRequest, Protocol } from '../protocol.ts';

function classify({ method, target }: ClientRequest): Classified {
  const path = readPath(target);
  if (typeof path === 'string') return badRequest(`path: ${path}`);
  const createOrDrop = path.area === undefined && (method === 'POST' || method === 'DELETE');
  return createOrDrop ? plainRoute('other', method, path) : classifyRest(method, path);
}

/** HugeGraph's REST routes, with no Gremlin port, and no change that takes effect after its answer. */
export const builtinProtocol: Protocol = {
  ...hugegraphProtocol,
  coordinated: true,
  socket: undefined,
  classify,
  check: graphTarget,
  taskOf: () => undefined,
};
