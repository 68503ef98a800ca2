import { randomUUID } from 'node:crypto';
import type { Api } from '../../server/client/api.ts';
import { Watch } from '../../server/client/watch.ts';
import type { Report } from '../../server/contract/routes/agents.ts';
import WebSocket from 'ws';
import type { Cluster } from '../support/cluster.ts';

interface Script {
  name: string;
  graphs: string[];
  replicas: string[];
  observe?: boolean;
}

export const SCHEMA = {
  properties: { name: 'text', email: 'text' },
  vertices: { person: { properties: ['name', 'email'] } },
} satisfies Report['schema'];

/**
 * A second cluster, whose agents the test plays through the real API. It reaches what a built-in server
 * never does: a stale schema, an engine's markup, more graphs than a page holds.
 */
export async function scriptCluster(
  { api, coordinators }: Cluster,
  { name: cluster, graphs, replicas, observe }: Script,
) {
  const stop = new AbortController();
  const incarnation = randomUUID();
  const watch = new Watch(
    { urls: [coordinators[0].url], cluster, snapshot: false, connect: (url) => new WebSocket(url) },
    stop.signal,
  );
  const each = (call: (params: Parameters<Api['getReplica']>[0]['params']) => Promise<unknown>) =>
    Promise.all(replicas.map((replica) => call({ cluster, replica })));

  await api.declareCluster({
    params: { cluster },
    body: { engine: 'hugegraph', settings: { observe } },
  });
  const capabilities = { provisions: true, coherentSchema: false, fencedDeletes: false };
  await each((params) =>
    api.joinReplica({
      params,
      body: {
        incarnation,
        url: `http://${params.replica}.invalid:8080`,
        gremlinUrl: null,
        version: '1.7.0',
        capabilities,
        error: null,
        watch: watch.health,
      },
    }),
  );
  let renewed: Promise<unknown> = Promise.resolve();
  const leases = setInterval(() => {
    renewed = each((params) =>
      api.renewReplica({ params, body: { incarnation, watch: watch.health, findings: [] } }),
    );
  }, 1000);

  const uids = new Map(graphs.map((name) => [name, randomUUID()]));
  await api.adoptGraphs({
    params: { cluster },
    body: {
      revision: 0,
      spaces: ['DEFAULT'],
      graphs: graphs.map((name) => ({ space: 'DEFAULT', name, uid: uids.get(name) })),
    },
  });

  function report(replica: string, names: string[], fields: Partial<Report> = {}) {
    const ready = {
      state: 'READY',
      generation: 1,
      fingerprint: fields.state ? null : 'current',
      schema: SCHEMA,
      error: null,
      attempts: 0,
      nextTryAt: null,
      authoritative: !fields.state,
    } as const;
    const reports = names.map((name) => ({ graph: uids.get(name)!, ...ready, ...fields }));
    return api.reportBindings({
      params: { cluster, replica },
      body: { incarnation, reports, released: [] },
    });
  }
  await each(({ replica }) => report(replica, graphs));

  return {
    report,
    async stop() {
      clearInterval(leases);
      stop.abort();
      await renewed;
    },
  };
}
