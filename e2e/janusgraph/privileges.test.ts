// The tests' Elasticsearch has no security module, so a proxy judges the key and the names as that would.
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Cluster } from '../support/cluster.ts';
import { startHttpProxy } from '../support/http-proxy.ts';
import type { HttpProxy } from '../support/http-proxy.ts';
import {
  discardGraph,
  freshGraph,
  startJanusCluster,
  stockCreate,
} from '../support/janus-cluster.ts';
import { engineEnv, groovy, openSearch, openSearchUrl } from '../support/janusgraph.ts';
import { until } from '../support/until.ts';

const { name } = freshGraph('rights');
const KEY = btoa('id:secret');
let cluster: Cluster;
let proxy: HttpProxy;
let mayWrite = false;
const index = () => cluster.api.getIndex({ params: { ...cluster.graph(name), index: 'people' } });

beforeAll(async () => {
  await stockCreate(0, name, ['people']);
  [cluster, proxy] = await Promise.all([
    startJanusCluster({ gateways: 0 }),
    startHttpProxy(openSearchUrl),
  ]);
  proxy.rule = (request) => {
    const [path] = request.path.split('?');
    const names = path.split('/').filter((part) => part && !part.startsWith('_'));
    const denied =
      !names.every((one) => one.startsWith(`${name}_`)) || (path.endsWith('_bulk') && !mayWrite);
    const status = request.headers.authorization !== `ApiKey ${KEY}` ? 401 : denied && 403;
    const error = { type: 'security_exception', reason: `${path} is unauthorized` };
    return status ? { status, body: JSON.stringify({ error }) } : request.forward();
  };
  const env = {
    ...engineEnv,
    GRAPHWARDEN_OPENSEARCH_URL: proxy.url,
    GRAPHWARDEN_OPENSEARCH_API_KEY: KEY,
  };
  await cluster.addIndexer({ flags: ['--engine', 'janusgraph'], env });
});
afterAll(async () => {
  await Promise.all([cluster?.stop(), proxy?.stop()]);
  await discardGraph(name);
});

test("a missing privilege is named and stands in the way of deferred, and rights on the graph's indexes are enough", async () => {
  const words = `"write" on ${name}_people*`;
  await until(
    'it is refused',
    async () => (await index()).refusal?.message.includes(words),
    60_000,
  );
  expect((await index()).whyNotDeferred).toContain(words);

  mayWrite = true;
  await groovy(
    0,
    "def tx = ConfiguredGraphFactory.open(input).newTransaction(); tx.addVertex('name', 'ada'); tx.commit()",
    name,
  );
  const { body } = await openSearch('POST', `/${name}_people/_refresh`).then(() =>
    openSearch('GET', `/${name}_people/_search`),
  );
  const path = `/${name}_people/_doc/${body.hits.hits[0]._id}`;
  await openSearch('DELETE', path);
  await until('a repair is taken', () =>
    cluster.api.repairIndex({ params: { ...cluster.graph(name), index: 'people' } }),
  );
  await expect.poll(async () => (await openSearch('GET', path)).status).toBe(200);
});
