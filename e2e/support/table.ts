import { randomUUID } from 'node:crypto';
import { DEFAULT_SETTINGS } from '../../server/contract/cluster.ts';
import type { ClusterSettings } from '../../server/contract/cluster.ts';
import type { Change } from '../../server/contract/event.ts';
import type { Binding, Graph } from '../../server/contract/graph.ts';
import type { Replica } from '../../server/contract/replica.ts';

const cluster = 'local';
const since = '2026-01-01T00:00:00.000Z';

export interface TableSketch {
  engine?: string;
  settings?: Partial<ClusterSettings>;
  /** By id. The first one provisions. A binding of null is none. */
  replicas: Record<string, Partial<Replica> & { binding?: Partial<Binding> | null }>;
  /** By name. */
  graphs?: Record<string, Partial<Graph>>;
}

/** A gateway's routing table, in which everything is live and ready unless the sketch says otherwise. */
export function tableOf({
  engine = 'hugegraph',
  settings = {},
  replicas,
  graphs = { g: {} },
}: TableSketch) {
  const changes: Change[] = [];
  const add = (kind: Change['kind'], value: object) =>
    changes.push({ kind, value, deleted: false } as Change);
  add('cluster', {
    name: cluster,
    engine,
    settings: { ...DEFAULT_SETTINGS, ...settings },
    createdAt: since,
    detachment: null,
    guards: null,
  });

  const uids = Object.entries(graphs).map(([name, more]) => {
    const graph: Graph = {
      uid: randomUUID(),
      cluster,
      space: 'DEFAULT',
      name,
      origin: 'created',
      phase: 'published',
      spec: {},
      generation: 2,
      fingerprint: null,
      schema: null,
      wasReady: true,
      generationRevision: 0,
      changedBy: null,
      size: null,
      guards: null,
      searchAskedFor: [],
      unreleased: [],
      error: null,
      nameDroppedAt: null,
      retriedAt: null,
      createdAt: since,
      publishedAt: since,
      ...more,
    };
    add('graph', graph);
    return graph.uid;
  });

  Object.entries(replicas).forEach(([id, { binding, ...more }], place) => {
    const incarnation = randomUUID();
    const replica: Replica = {
      cluster,
      id,
      url: `http://${id}:8080`,
      gremlinUrl: `http://${id}:8182`,
      presence: 'live',
      since,
      draining: false,
      planned: null,
      dnsName: null,
      agentUrl: null,
      ordinal: null,
      formerBoots: [],
      bootId: null,
      predecessor: null,
      incarnation,
      version: null,
      error: null,
      findings: [],
      drained: null,
      scriptThreads: null,
      capabilities: { provisions: place === 0, coherentSchema: false, fencedDeletes: false },
      ...more,
    };
    add('replica', replica);
    for (const graph of binding === null ? [] : uids) {
      add('binding', {
        cluster,
        graph,
        replica: id,
        incarnation,
        state: 'READY',
        generation: 2,
        fingerprint: null,
        schema: null,
        error: null,
        pinned: null,
        attempts: 0,
        nextTryAt: null,
        since,
        ...binding,
      } satisfies Binding);
    }
  });
  return { position: { revision: 1, id: randomUUID() }, changes };
}
