import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';
import type { OperationView } from '../../server/contract/state/views.ts';
import type { Cluster } from './cluster.ts';
import { runCli } from './part.ts';
import { scratchFolder } from './scratch.ts';
import { until } from './until.ts';

export const exampleSchema = (name: string) => join(import.meta.dirname, 'schemas', name);

/** A schema of `count` elements: properties, labels of both kinds, and a few indexes. */
export function largeSchema(count: number) {
  const numbered = <T>(prefix: string, share: number, make: (n: number) => T) =>
    Object.fromEntries(Array.from({ length: count * share }, (_, n) => [`${prefix}${n}`, make(n)]));
  return {
    properties: numbered('property', 0.6, () => 'text' as const),
    vertices: numbered('vertex', 0.2, (n) => ({
      properties: [0, 1, 2].map((one) => `property${3 * n + one}`),
    })),
    edges: numbered('edge', 0.18, (n) => ({ from: `vertex${n}`, to: `vertex${n + 1}` })),
    indexes: numbered('index', 0.02, (n) => ({
      on: `vertex${n}`,
      kind: 'secondary' as const,
      properties: [`property${3 * n}`],
    })),
  };
}

/** `export`, `plan` and `apply` on a cluster, and what tests of index builds share. */
export function schemaTools(cluster: Cluster) {
  const { api, params } = cluster;
  const folder = scratchFolder();
  const cli = (...args: string[]) =>
    runCli([...args, '--coordinator', cluster.coordinators[0].url], {}, 280_000);

  function fileOf(content: string | object) {
    const path = join(folder, `${randomUUID()}.yaml`);
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
    return path;
  }
  async function ok(...args: string[]) {
    const { code, stdout, stderr } = await cli(...args);
    if (code !== 0)
      throw new Error(`${args[0]} ended with ${code}:\n${stdout.slice(-3000)}${stderr}`);
    return stdout;
  }
  const operation = (id: string) => api.getOperation({ params: { ...params, id } });
  const schemaOf = async (name: string) =>
    (await api.getSchema({ params: cluster.graph(name) })).schema!;

  return {
    cli,
    ok,
    fileOf,
    schemaOf,
    /** Applies a file to `first`, and its export to `second`. Both must then be as the file says, and export alike. */
    async roundTrip(file: string, first: string, second: string) {
      await ok('apply', '-f', file, '--graph', first);
      const exported = await ok('export', first);
      const copy = fileOf(exported);
      const { generation } = await api.getGraph({ params: cluster.graph(first) });
      expect(await ok('apply', '-f', copy, '--prune')).toBe(`DEFAULT/${first} is as declared.\n`);
      expect(await api.getGraph({ params: cluster.graph(first) })).toMatchObject({ generation });
      await ok('apply', '-f', copy, '--graph', second);
      expect(await ok('export', second)).toBe(exported.replace(first, second));
      await ok('plan', '-f', file, '--graph', second, '--prune');
      return parse(exported).graphs[0].schema;
    },
    /** Begins to add to what a graph has, and gives the build of `index`. */
    async beginBuild(name: string, index: string, more: Record<string, object>) {
      const [graph] = (await api.exportGraphs({ params, query: { name } })).items;
      for (const [section, elements] of Object.entries(more))
        Object.assign(graph.schema, {
          [section]: { ...(graph.schema as any)[section], ...elements },
        });
      const [change] = (await api.applyGraphs({ params, body: { graphs: [graph] } })).operations;
      return until(
        `the build of ${index} is open`,
        async () => {
          const { items } = await api.listOperations({ params, query: { name } });
          const refusal = items.find(({ id }) => id === change.id)?.status;
          if (refusal && 'problem' in refusal && refusal.problem)
            throw new TypeError(refusal.problem.detail);
          return items.find((one) => one.index?.name === index && one.follows.includes(change.id));
        },
        120_000,
      );
    },
    untilOperation: (
      { id }: OperationView,
      what: string,
      holds: (now: OperationView) => unknown,
      ms = 200_000,
    ) =>
      until(
        what,
        async () => {
          const now = await operation(id);
          if (!holds(now)) throw new Error(JSON.stringify(now));
          return now;
        },
        ms,
      ),
    async outcomeOf({ id }: OperationView, ms = 200_000) {
      return until(
        'the operation ends',
        async () => {
          const now = await operation(id);
          if (now.status.state !== 'ended') throw new Error(JSON.stringify(now));
          return now.status;
        },
        ms,
      );
    },
  };
}

export type SchemaTools = ReturnType<typeof schemaTools>;

/** Calls `write` again and again, two at once, until it is stopped. Gives how many calls succeeded. */
export function keepWriting(write: (n: number) => Promise<boolean>) {
  let [stopped, calls, written] = [false, 0, 0];
  const loops = [0, 1].map(async () => {
    while (!stopped) if (await write(calls++).catch(() => false)) written++;
  });
  return async () => {
    stopped = true;
    await Promise.all(loops);
    return written;
  };
}
