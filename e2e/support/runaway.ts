// What the gateway and the console must do with real queries, on either stock engine.
import { randomUUID } from 'node:crypto';
import gremlin from 'gremlin';
import { expect, test } from 'vitest';
import { java11 } from '../../scripts/engines/toolchain.mjs';
import { engineNamed } from '../../server/engines/list.ts';
import { CLIENTS } from '../../server/engines/snippets.ts';
import { driversOf, GRAPHBINARY } from './gremlin-drivers.ts';
import type { DriverRig } from './gremlin-drivers.ts';
import { http } from './http.ts';
import { pythonWith } from './python.ts';
import { guarded, openRequest } from './queries.ts';
import { runSnippet } from './snippets.ts';
import { threadsIn } from './thread-dumps.ts';
import { until } from './until.ts';

export interface RunawayRig extends Pick<
  DriverRig,
  'cluster' | 'graph' | 'credentials' | 'sourceOf'
> {
  /** A second graph. */
  other: string;
  /** The script threads of each server. */
  threads: number;
  /** The servers' processes. */
  pids: unknown[];
  classPath: string;
}

export const ENDLESS = 'g.inject(1).repeat(__.constant(1)).count()';
const { statics: __ } = gremlin.process;

/** The graph has the template `social`. */
export function runawayCases(rig: () => RunawayRig) {
  const { client, traversal } = driversOf(rig as unknown as () => DriverRig);
  const code = (call: Promise<unknown>) =>
    call.then(
      () => 200,
      ({ statusCode }) => statusCode,
    );
  const repeating = () => threadsIn('RepeatStep', rig().pids);
  const untilRepeating = (count: number) => expect.poll(repeating, { timeout: 20_000 }).toBe(count);
  function post(gremlin: string, graph = rig().graph) {
    const { cluster, credentials, sourceOf } = rig();
    const authorization = `Basic ${btoa(`${credentials.username}:${credentials.password}`)}`;
    return http(
      'POST',
      `${cluster.gateways[0].url}/gremlin`,
      { gremlin, aliases: { g: sourceOf(graph) } },
      { authorization },
    );
  }
  async function stop() {
    const { api, params } = rig().cluster;
    const { id } = await openRequest(rig().cluster, 'repeat(');
    return (await api.stopRequest({ params: { ...params, id } })).outcome;
  }
  async function ask(language: any, text: string, more = {}) {
    const { cluster, graph, credentials } = rig();
    const body = { language, text, credentials, ...more };
    return (await cluster.api.runQuery({ params: cluster.graph(graph), body, deadlineMs: 60_000 }))
      .results;
  }

  test("an operator's stop ends a session's endless traversal on the server", async () => {
    const answered = code(client({ session: randomUUID() }).submit(ENDLESS));
    await untilRepeating(1);
    expect([await stop(), await answered]).toEqual(['ended', 598]);
    await untilRepeating(0);
  });

  test('a deadline ends an endless traversal on the server, however it was sent, and changes no answer', async () => {
    const { cluster, graph } = rig();
    await guarded(cluster, { deadlineMs: 3000 }, graph);
    const endless = (g: any) => g.inject(1).repeat(__.constant(1)).count().next();
    for (const send of [
      () => post(ENDLESS).then(({ body }) => body.message),
      () => client().submit(ENDLESS),
      () => endless(traversal()),
      () => endless(traversal({ mimeType: GRAPHBINARY }).with_('evaluationTimeout', 100_000)),
    ]) {
      const words = send().catch((error: Error) => error.message);
      await untilRepeating(1);
      expect(await words).toMatch(/evaluationTimeout/);
      await untilRepeating(0);
    }
    const { data } = (await post('import java.util.UUID\n"four".size() // end')).body.result;
    expect(JSON.stringify(data)).toMatch(/\b4\b/);
  });

  test('a flood of endless traversals leaves a thread to another graph, and one that is stopped counts until it ends', async () => {
    const { cluster, graph, other, threads } = rig();
    const replicas = await until('the threads are counted', async () => {
      const { items } = await cluster.api.listReplicas({ params: cluster.params });
      return items.every(({ scriptThreads }) => scriptThreads) && items;
    });
    expect(replicas.map(({ scriptThreads }) => scriptThreads)).toEqual(replicas.map(() => threads));
    await guarded(cluster, { deadlineMs: 40_000 }, graph);
    const seats = replicas.length * (threads - 1);
    const flood = Array.from({ length: replicas.length * threads }, () => post(ENDLESS));
    await untilRepeating(seats);
    expect((await post('g.V().limit(1).count()', other)).status).toBe(200);

    const listed = async (state: string) =>
      (
        await cluster.api.listOpenRequests({ params: cluster.params, query: { name: graph } })
      ).items.filter((one) => one.state === state);
    for (const { id } of await listed('waiting'))
      await cluster.api.stopRequest({ params: { ...cluster.params, id } });
    expect(await stop()).toBe('runsOn');
    expect(await listed('abandoned')).toMatchObject([{ caller: rig().credentials.username }]);
    expect(await repeating()).toBe(seats);
    await Promise.all(flood);
    await untilRepeating(0);
    await expect.poll(() => listed('abandoned')).toEqual([]);
  });

  test.each(CLIENTS)('the snippet for %s writes a vertex and reads it', async (name) => {
    const { cluster, graph, credentials, classPath } = rig();
    const { engine } = await cluster.api.getCluster({ params: cluster.params });
    const view = await cluster.api.getGraph({ params: cluster.graph(graph) });
    const snippets = engineNamed(engine)!.snippets({
      gateway: cluster.gateways[0].url,
      graph: view,
      schema: view.schema!,
      tokens: false,
    });
    const programs = {
      curl: () => ['sh', '-e'],
      Python: async () => [await pythonWith('gremlinpython', '3.7.3')],
      Java: async () => [await java11(() => {}), '-XX:TieredStopAtLevel=1', '-cp', classPath],
      JavaScript: () => [process.execPath],
    };
    const env = { GRAPH_USER: credentials.username, GRAPH_PASSWORD: credentials.password };
    expect(await runSnippet(name, snippets![name], await programs[name](), env)).toContain(
      `from ${name}`,
    );
  });

  test("the console runs with its user's credentials, bounds its rows, finds neighbours, and asks each replica", async () => {
    const { cluster, credentials } = rig();
    const write =
      "g.addV('person').property('name', 'Ada').as('a').addV('person').property('name', 'Bob').addE('knows').from('a').count()";
    expect(
      (await ask('gremlin', write, { credentials: { ...credentials, password: 'wrong' } }))[0]
        .error,
    ).toBeTruthy();
    await expect(ask('gremlin', write, { everyReplica: true })).rejects.toThrow(
      'only for a query that reads',
    );
    expect(await ask('gremlin', write)).toMatchObject([{ error: null, rows: ['1'] }]);

    const ada = (await ask('label', 'person'))[0].vertices.filter(
      ({ caption }) => caption === 'Ada',
    );
    expect(ada).toHaveLength(1);
    const [{ vertices, edges }] = await ask('neighbours', ada[0].id);
    expect(vertices.map(({ caption }) => caption).sort()).toEqual(['Ada', 'Bob']);
    expect(edges).toMatchObject([{ label: 'knows', from: ada[0].id }]);

    for (const script of ['g.inject(1).repeat(__.constant(1)).emit()', '(1..1000).toList()']) {
      const [{ rows, more, error }] = await ask('gremlin', script);
      expect([error, rows.length, more]).toEqual([null, 200, true]);
    }
    expect((await ask('gremlin', 'nowhere()'))[0].error).toContain('nowhere');

    const { items } = await cluster.api.listReplicas({ params: cluster.params });
    const answers = await ask('gremlin', 'System.identityHashCode(graph)', { everyReplica: true });
    expect(answers.map(({ replica, error }) => [replica, error])).toEqual(
      items.map(({ id }) => [id, null]),
    );
    expect(new Set(answers.map(({ rows }) => rows[0])).size).toBe(items.length);
    const audit = JSON.stringify(await cluster.api.listAudit({ query: { action: 'runQuery' } }));
    expect([
      audit.includes('g.addV(?)'),
      audit.includes('Ada'),
      audit.includes(credentials.password),
    ]).toEqual([true, false, false]);
  });

  return { ask };
}
