// Each fault meets three graphs at once: one `direct`, one `deferred`, and a control that nothing repairs.
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { kill, start } from '../../scripts/engines/janusgraph.mjs';
import { untilRaised } from '../support/alerts.ts';
import { startFollowedCluster } from '../support/followed-cluster.ts';
import type { FollowedCluster, FollowedGraph } from '../support/followed-cluster.ts';
import { never, pass, startHttpProxy } from '../support/http-proxy.ts';
import type { HttpProxy, Rule } from '../support/http-proxy.ts';
import { groovy, openSearchUrl } from '../support/janusgraph.ts';
import { scrape } from '../support/metrics.ts';
import { runCli } from '../support/part.ts';
import { startProxy } from '../support/proxy.ts';
import { until } from '../support/until.ts';

const ROUNDS = 6;

/** For each round, three people who each know a fourth. */
const SEED = `
  def graph = ConfiguredGraphFactory.open(input.graph)
  def ids = (0..<input.rounds).collect { round ->
    def people = (0..3).collect { graph.addVertex(T.label, 'person', 'name', 'seed ' + round + ' ' + it) }
    people.take(3).each { it.addEdge('knows', people[3], 'note', 'seed') }
    people*.id()
  }
  graph.tx().commit()
  ids`;

/** One commit that adds, changes and removes both vertices and edges, and removes a property. */
const CHANGE = `
  def graph = ConfiguredGraphFactory.open(input.graph)
  def (changed, removed, stripped, hub) = input.ids.collect { graph.vertices(it as long).next() }
  graph.addVertex(T.label, 'person', 'name', 'added').addEdge('knows', hub, 'note', 'added')
  changed.property('name', 'changed')
  changed.edges(Direction.OUT).next().property('note', 'changed')
  removed.remove()
  stripped.property('name').remove()
  graph.tx().commit()`;

/** What `CHANGE` leaves in an index that never hears of it. */
const ALL_LOST = [
  ...['links missing', 'links orphaned', 'links stale'],
  ...['people missing', 'people orphaned', 'people orphaned', 'people stale'],
];

const onBulk =
  (rule: Rule): Rule =>
  (request) =>
    (request.path.includes('_bulk') ? rule : pass)(request);
const tooMany = onBulk(() => ({
  status: 429,
  body: '{"error":{"type":"rejected_execution_exception"},"status":429}',
}));

let rig: FollowedCluster;
let toSearch: HttpProxy;
let toShield: Awaited<ReturnType<typeof startProxy>>;
let direct: FollowedGraph, deferred: FollowedGraph, control: FollowedGraph;
const seeds = new Map<FollowedGraph, number[][]>();
let lostBefore: string[] = [];

const nextIds = (graph: FollowedGraph) => seeds.get(graph)!.shift()!;
const change = (graph: FollowedGraph, ids = nextIds(graph), server = 0) =>
  groovy(server, CHANGE, { graph: graph.name, ids });
const changeAll = () => Promise.all([direct, deferred, control].map((graph) => change(graph)));
const kinds = (differences: string[]) => differences.map((one) => one.replace(/ \S+$/, '')).sort();

const untilQueued = (graph: FollowedGraph) =>
  until(`${graph.name} has work`, async () =>
    (await graph.indexes()).every(({ backlog }) => backlog > 0),
  );

async function expectRepaired(...graphs: FollowedGraph[]) {
  for (const graph of graphs)
    await vi.waitFor(async () => expect(await graph.differences()).toEqual([]), {
      timeout: 60_000,
      interval: 500,
    });
}

async function expectRepairedButForControl() {
  await expectRepaired(direct, deferred);
  const lost = await until('the control can be read', control.differences);
  expect(kinds(lost.filter((one) => !lostBefore.includes(one)))).toEqual(ALL_LOST);
}

beforeAll(async () => {
  toSearch = await startHttpProxy(openSearchUrl);
  rig = await startFollowedCluster({ searchUrl: toSearch.url, indexerFlags: ['--lease', '10s'] });
  toShield = await startProxy(rig.shield.url);
  [direct, deferred, control] = await Promise.all([
    rig.createGraph('direct', toSearch.url),
    rig.createGraph('deferred', toShield.url),
    // Stock JanusGraph's default, with which no indexer follows or repairs anything.
    rig.createGraph('control', toSearch.url, { logged: false }),
  ]);
  await deferred.setMode('deferred');
  for (const graph of [direct, deferred, control])
    seeds.set(graph, await groovy(0, SEED, { graph: graph.name, rounds: ROUNDS }));
  await expectRepaired(direct, deferred, control);
});

afterEach(async () => {
  toSearch.rule = pass;
  lostBefore = await control.differences();
});

afterAll(async () => {
  try {
    await rig?.stop();
  } finally {
    await Promise.all([toSearch?.stop(), toShield?.stop()]);
  }
});

it('repairs what was committed while the index answered 429', async () => {
  toSearch.rule = tooMany;
  await changeAll();
  for (const graph of [direct, deferred]) {
    await untilQueued(graph);
    expect(kinds(await graph.differences())).toEqual(ALL_LOST);
  }
  toSearch.rule = pass;
  await expectRepairedButForControl();
});

it('in direct, repairs a write that the index claimed to have taken', async () => {
  toSearch.rule = onBulk(() => ({ status: 200, body: '{"took":0,"errors":false,"items":[]}' }));
  await rig.indexer.stop();
  await change(direct);
  expect(kinds(await direct.differences())).toEqual(ALL_LOST);
  toSearch.rule = pass;
  await rig.indexer.start();
  await expectRepaired(direct);
});

it('loses nothing when the mode changes either way during a fault', async () => {
  toSearch.rule = tooMany;
  await change(deferred);
  await deferred.setMode('direct');
  await change(deferred);
  await deferred.setMode('deferred');
  expect(await deferred.differences()).toHaveLength(2 * ALL_LOST.length);
  toSearch.rule = pass;
  await expectRepaired(deferred);
});

it('repairs what was committed while OpenSearch restarted', async () => {
  await kill('search');
  await changeAll().finally(() => start('search'));
  await expectRepairedButForControl();
});

it('repairs after kill -9 of the indexer in a write, and of the shield, and shows as unprotected meanwhile', async () => {
  toSearch.rule = tooMany;
  await change(direct);
  await untilQueued(direct);
  await new Promise<void>((held) => (toSearch.rule = onBulk(() => (held(), never()))));
  await Promise.all([rig.indexer.kill(), rig.shield.kill()]);
  toSearch.rule = tooMany;
  await changeAll();

  await expect.poll(deferred.index).toMatchObject({
    state: 'unprotected',
    unprotected: { reason: 'followerAbsent' },
  });
  expect(kinds(await deferred.differences())).toEqual(ALL_LOST);

  toSearch.rule = pass;
  await Promise.all([rig.indexer.start(), rig.shield.start()]);
  await expectRepairedButForControl();
  await expect.poll(deferred.index).toMatchObject({ state: 'current', unprotected: null });
});

it('shows a graph with its log off as unprotected, with the setting, and never as a backlog of zero', async () => {
  const [coordinator] = rig.cluster.coordinators;
  await expect.poll(control.index).toMatchObject({
    ...{ state: 'unprotected', lagMs: null },
    unprotected: { reason: 'logDisabled', setting: 'tx.log-tx=true' },
  });
  const { stdout } = await runCli([
    'index',
    'status',
    control.name,
    '--coordinator',
    coordinator.url,
  ]);
  expect(stdout).toMatch(/people +unprotected +engine +direct +unknown[^]*tx\.log-tx=true/);

  const figures = async ({ name }: FollowedGraph) => {
    const samples = await scrape(coordinator);
    const labels = `{cluster="local",graph="DEFAULT/${name}",index="people"}`;
    return ['unprotected', 'backlog', 'log_lag_seconds'].map(
      (figure) => samples[`graphwarden_coordinator_index_${figure}${labels}`],
    );
  };
  await expect.poll(() => figures(control)).toEqual([1, undefined, undefined]);
  await expect.poll(() => figures(direct)).toEqual([0, 0, expect.any(Number)]);
  await untilRaised(rig.cluster, 'indexUnprotected');
  const query = { state: 'open', space: 'DEFAULT', name: control.name } as const;
  await expect
    .poll(async () => (await rig.cluster.api.listAlerts({ query })).items)
    .toContainEqual(expect.objectContaining({ advice: expect.stringContaining('tx.log-tx=true') }));
});

it('repairs after kill -9 of a server between its two commits, and unlogged writes when it returns', async () => {
  const instances = await groovy(
    1,
    `def manager = org.janusgraph.graphdb.management.JanusGraphManager.instance
     manager.graphNames.collectEntries { [it, manager.getGraph(it).configuration.uniqueGraphId] }`,
  );
  let held = 0;
  toSearch.rule = onBulk(() => (held++, never()));
  toShield.silence();
  const commits = [direct, deferred, control].map(async (graph) => {
    const ids = nextIds(graph);
    const outcome = change(graph, ids, 1).then(
      () => 'answered',
      () => 'cut off',
    );
    const changed = `def g = ConfiguredGraphFactory.open(input.graph).traversal()
      try { g.V(input.id as long).next().value('name') == 'changed' } finally { g.tx().rollback() }`;
    await until('the data is stored', () => groovy(0, changed, { graph: graph.name, id: ids[0] }));
    return { outcome };
  });
  const outcomes = await Promise.all(commits);
  await until('the index writes are held', () => held >= 2);
  await kill('server2');
  try {
    expect(await Promise.all(outcomes.map(({ outcome }) => outcome))).toEqual(
      Array(3).fill('cut off'),
    );
    toSearch.rule = pass;
    toShield.cut();
    toShield.heal();
    // The server is still down, so this is the log's doing and not that of a restart's repair.
    await expectRepairedButForControl();

    await rig.indexer.stop();
    toSearch.rule = tooMany;
    await groovy(
      0,
      `def tx = ConfiguredGraphFactory.open(input).buildTransaction().enableBatchLoading().start()
       tx.addVertex(T.label, 'person', 'name', 'unlogged')
       tx.commit()`,
      direct.name,
    );
    toSearch.rule = pass;
    await rig.indexer.start();
    expect(kinds(await direct.differences())).toEqual(['people missing']);
  } finally {
    await groovy(
      0,
      `input.each { name, id ->
         def management = org.janusgraph.graphdb.management.JanusGraphManager.instance.getGraph(name)?.openManagement()
         if (management?.openInstances?.contains(id)) management.forceCloseInstance(id)
         management?.commit()
       }`,
      instances,
    ).finally(() => start('server2'));
  }
  await expectRepaired(direct);
  expect((await direct.index()).verify).toMatchObject({ repair: true, missing: 1 });
});
