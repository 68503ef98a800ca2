import type { Kind } from '../../server/contract/event.ts';
import { ENGINE_ROUTES } from '../../server/contract/routes.ts';
import type { RouteName } from '../../server/contract/routes.ts';
import type { Touch } from '../../server/contract/api/watch.ts';

const STATUS: Kind[] = ['graph', 'binding', 'replica'];
const EVERYTHING: Kind[] = [
  ...STATUS,
  'cluster',
  'space',
  'gateway',
  'operation',
  'tombstone',
  'alert',
];

/** The routes that pages read, each with the kinds of entity that its answer is made from. */
const MADE_FROM = {
  listClusters: [...STATUS, 'cluster', 'alert'],
  listSpaces: ['space', 'graph'],
  listGraphs: STATUS,
  listGraphSummaries: STATUS,
  getGraph: STATUS,
  listOperations: [...STATUS, 'operation', 'gateway'],
  listGenerations: ['graph'],
  getGeneration: ['graph'],
  listReplicas: STATUS,
  getReplica: STATUS,
  listBindings: STATUS,
  listGateways: ['gateway'],
  listAlerts: ['alert'],
  getAlert: ['alert'],
  listEvents: EVERYTHING,
  getGuards: ['cluster', 'graph'],
  listGuardedGraphs: ['graph'],
  listDeliveryFailures: ['alert'],
  // No event tells of these, so their pages read them again from time to time.
  listAudit: [],
  listOpenRequests: [],
  listSlowRequests: [],
  listDigests: ['cluster', 'graph'],
  getTraffic: [],
  // Their figures come over the watch. An alert may change which is worst.
  listIndexes: ['graph', 'alert'],
  getIndex: ['graph'],
  getIndexSamples: [],
  listDeadLetters: ['graph'],
} satisfies Partial<Record<RouteName, Kind[]>>;

/** An engine's own reads, which are made from what the replicas report. */
type EngineRead = keyof {
  [
    N in keyof typeof ENGINE_ROUTES as (typeof ENGINE_ROUTES)[N]['method'] extends 'GET' ? N : never
  ]: N;
};

export type Read = keyof typeof MADE_FROM | EngineRead;

type Subject = Partial<Record<'cluster' | 'space' | 'name' | 'graph' | 'replica' | 'kind', string>>;

/** The key of a query: its route and what it was asked. */
export type ReadKey = readonly [Read, { params?: Subject; query?: Subject }];

/** Whether `event` may have changed the answer to a read. When in doubt, it has. */
export function affects(event: Touch, [route, { params, query }]: ReadKey): boolean {
  // The cache also holds reads that are not of the state, such as the API's description.
  const kinds: Kind[] | undefined =
    route in ENGINE_ROUTES ? ['replica'] : MADE_FROM[route as keyof typeof MADE_FROM];
  if (!kinds?.includes(event.kind)) return false;
  const asked = { ...params, ...query };
  if (route === 'listEvents' && asked.kind?.split(',').includes(event.kind) === false) return false;
  const elsewhere = (field: keyof Subject): boolean =>
    asked[field] !== undefined && event[field] !== null && asked[field] !== event[field];
  // A graph's event names the replica that did the work, yet bears on all of them.
  const otherReplica = event.kind === 'binding' && elsewhere('replica');
  return !(otherReplica || (['cluster', 'space', 'name', 'graph'] as const).some(elsewhere));
}
