import { randomUUID } from 'node:crypto';
import { openSearchNode } from '../../../scripts/engines/opensearch.mjs';
import { insertGraph } from '../../../server/store/graph-data/graphs.ts';
import { http } from '../../support/http.ts';
import { placeOpenSearch } from '../../support/opensearch.ts';
import { freePort } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { KEY, SCHEMA, SEARCH } from '../engine.ts';
import type { Engine } from '../engine.ts';
import { PAIR } from '../stage.ts';
import type { Stage } from '../stage.ts';
import { allHits } from './hits.ts';
import { restDialect } from './rest.ts';

/** Three servers and two indexers. With `openSearch`, half the graphs keep their index there. */
export function builtinEngine({ openSearch }: { openSearch: boolean }): Engine {
  const dialect = restDialect();
  let stage: Stage;
  let searchUrl: string | undefined;
  let serverUrl: string;

  async function startOpenSearch() {
    const { dir, ...ports } = await placeOpenSearch();
    const node = openSearchNode(dir, ports);
    stage.onStop(() => node.kill());
    await node.start();
    const signal = (name: string) => () => process.kill(node.pid()!, name);
    stage.targets.push({
      name: 'OpenSearch',
      harms: {
        restart: [() => node.kill(), () => node.start()],
        freeze: [signal('SIGSTOP'), signal('SIGCONT')],
      },
    });
    return node.url;
  }

  const envOf = async (name: string) => ({
    ...(await stage.databaseFor(name)),
    ...(searchUrl && {
      GRAPHWARDEN_OPENSEARCH_URL: await stage.link(`${name} to OpenSearch`, searchUrl),
      GRAPHWARDEN_OPENSEARCH_TIMEOUT: '5s',
    }),
  });

  async function keysInIndex({ id, backend }: { id: string; backend: string }) {
    if (backend === 'postgres') {
      const held =
        'SELECT document FROM search_documents WHERE index = $1 AND document IS NOT NULL';
      return (await stage.postgres.query(held, [id])).flatMap((row) => JSON.parse(row.document).f0);
    }
    const address = `${searchUrl}/graphwarden-${id}`;
    await http('POST', `${address}/_refresh`);
    const hits = await allHits(
      'id',
      async (query) => (await http('POST', `${address}/_search`, query)).body.hits?.hits ?? [],
    );
    return hits.flatMap((hit) => hit._source.f0);
  }

  return {
    name: 'builtin',
    replicas: 3,
    patienceMs: 180_000,
    dialect,
    owners: 3,
    reusesNames: true,
    userPauseMs: 150,
    spec: (random) => ({
      schema: { ...SCHEMA, search: SEARCH },
      index: {
        backend: random.chance(0.5) && openSearch ? 'opensearch' : 'postgres',
        mode: random.chance(0.25) ? 'direct' : 'deferred',
      },
    }),
    doomedSpec: {
      schema: { ...SCHEMA, indexes: { none: { on: 'item', kind: 'shard', properties: [KEY] } } },
    },

    async start(given) {
      stage = given;
      if (openSearch) searchUrl = await startOpenSearch();
      for (const id of [1, 2, 3].map((n) => `server-${n}`)) {
        const port = await freePort();
        serverUrl = `http://127.0.0.1:${port}`;
        const advertised = await stage.link(`the gateways to ${id}`, serverUrl);
        const own = ['--id', id, '--port', port, '--advertise', advertised, '--index-wait', '1s'];
        await stage.addPart(
          id,
          ['server', ...own, ...(await stage.coordinatorsFor(id))],
          await envOf(id),
        );
      }
      for (const id of PAIR.map((n) => `indexer-${n}`)) {
        const own = ['--id', id, '--lease', '8s', '--recheck', '20s'];
        await stage.addPart(id, ['indexer', ...own], await envOf(id));
      }
    },

    async makeBystander(name) {
      await insertGraph(stage.postgres, 'local', { uid: randomUUID(), space: 'DEFAULT', name });
      await until('the bystander has its schema', async () => {
        return (await dialect.addProperty(serverUrl, name, KEY)).outcome === 'ok';
      });
    },

    async inspect() {
      const { query } = stage.postgres;
      const graphs = await query('SELECT uid, name FROM data_graphs WHERE name IS NOT NULL');
      const live = await query(
        'SELECT id, graph, backend FROM search_indexes WHERE "droppedAt" IS NULL',
      );
      const nameOf = (uid: string) => graphs.find((graph) => graph.uid === uid)?.name;
      const stored = graphs.map(({ name }) => name);
      for (const { graph } of await query('SELECT DISTINCT graph FROM data_vertices'))
        stored.push(nameOf(graph) ?? `the dropped graph ${graph}`);
      const indexIds = await query(
        'SELECT index FROM search_documents UNION SELECT index FROM index_work',
      );
      if (searchUrl) {
        const { body } = await http('GET', `${searchUrl}/_cat/indices/graphwarden-*?format=json`);
        indexIds.push(
          ...body.map(({ index }: any) => ({ index: index.replace('graphwarden-', '') })),
        );
      }
      for (const { index } of indexIds)
        stored.push(
          nameOf(live.find(({ id }) => id === index)?.graph) ?? `the dropped index ${index}`,
        );

      const indexes = {};
      for (const index of live) {
        const keys = 'SELECT properties->>$2 AS key FROM data_vertices WHERE graph = $1';
        indexes[nameOf(index.graph) ?? index.graph] = {
          graph: (await query(keys, [index.graph, KEY])).map(({ key }) => key),
          index: await keysInIndex(index),
        };
      }
      return { stored, indexes };
    },
  };
}
