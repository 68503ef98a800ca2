import type { GraphName } from '../../../contract/names.ts';
import type { ChangeRoute, PlainRoute, Route } from '../../protocol.ts';
import type { Path } from './path.ts';

/** The areas of a graph whose state lives on the server that runs its tasks, or on each server alone. */
const MASTER_AREAS = new Set([
  'conf',
  'mode',
  'graph_read_mode',
  'compact',
  'snapshot_create',
  'snapshot_resume',
]);

export function plainRoute(
  kind: PlainRoute['kind'],
  method: string,
  { graph, target }: Path,
  provisioner = false,
): PlainRoute {
  return {
    kind,
    graphs: graph && kind !== 'other' ? [graph] : [],
    provisioner,
    port: 'rest',
    target,
    // A script may write, whatever the method.
    read: kind !== 'script' && (method === 'GET' || method === 'HEAD'),
  };
}

export function changeRoute(kind: ChangeRoute['kind'], graph: GraphName, path: Path): ChangeRoute {
  const graphs = kind === 'schema' ? [graph] : [];
  return { kind, graph, graphs, provisioner: true, port: 'rest', target: path.target };
}

/** Every REST route but /gremlin and a graph's create and drop, which differ among engines. */
export function classifyRest(method: string, path: Path): Route {
  const { root, graph, area, part } = path;
  const writes = method !== 'GET' && method !== 'HEAD' && method !== 'OPTIONS';
  if (!graph || (graph.name === 'manage' && area === undefined && method === 'PUT')) {
    return plainRoute('other', method, path, writes && root === 'graphspaces');
  }
  switch (area) {
    case undefined:
      return plainRoute(method === 'GET' ? 'describe' : 'data', method, path);
    // A clear and a rebuild count as schema changes too: both rewrite what servers cache with it.
    case 'schema':
    case 'clear':
      return writes ? changeRoute('schema', graph, path) : plainRoute('data', method, path);
    case 'jobs':
      if (writes && part === 'rebuild') return changeRoute('schema', graph, path);
      return plainRoute('task', method, path, true);
    case 'tasks':
      return plainRoute('task', method, path, true);
    case 'cypher':
      return { ...plainRoute('script', method, path), takesThread: true };
    case 'traversers':
      return { ...plainRoute('data', method, path), takesThread: true };
    default:
      return plainRoute('data', method, path, MASTER_AREAS.has(area));
  }
}
