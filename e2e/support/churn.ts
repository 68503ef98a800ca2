import { randomInt } from 'node:crypto';
import { expect } from 'vitest';
import { edgePath, graphOn, knows, person, vertexPath } from './builtin.ts';
import { until } from './until.ts';

type Graph = ReturnType<typeof graphOn>;

export const CHURNED_SCHEMA = {
  properties: { name: 'text', bio: 'text', age: 'int', city: 'text', note: 'text' },
  vertices: { person: { properties: ['name', 'bio', 'age', 'city'], key: ['name'] } },
  edges: { knows: { from: 'person', to: 'person', properties: ['note'] } },
  search: {
    people: { on: 'vertices', label: 'person', properties: ['bio', 'age'] },
    links: { on: 'edges', properties: ['note'] },
  },
} as const;

const WRITERS = 3;
const pick = <T>(items: T[]) => items[randomInt(items.length)];

/**
 * Writes, updates and deletes on each of `graphs` until stopped. All of it goes to the newest few elements:
 * those are fought over, and the rest are left alone, so that no later write hides a lost one.
 */
export function startChurn(graphs: () => Graph[]) {
  let [serial, accepted, running] = [0, 0, true];
  const refused: string[] = [];
  const edges: string[] = [];
  const name = () => `p${Math.max(0, (serial >> 1) - randomInt(12))}`;
  const fresh = (one = name()) => person(one, { bio: `bio ${serial}`, age: serial, city: 'Oslo' });
  const change = (graph: Graph, action: string, properties: object) =>
    graph.put(`${vertexPath(`1:${name()}`)}?action=${action}`, { label: 'person', properties });

  const steps: ((graph: Graph) => ReturnType<Graph['post']>)[] = [
    (graph) => graph.post('/graph/vertices', fresh()),
    (graph) =>
      graph.post('/graph/vertices/batch', [...new Set([name(), name(), name()])].map(fresh)),
    (graph) => change(graph, 'append', { bio: `changed ${serial}` }),
    (graph) => change(graph, 'eliminate', pick([{ bio: '' }, { bio: '', age: 0 }])),
    (graph) => graph.delete(vertexPath(`1:${name()}`)),
    async (graph) => {
      const answer = await graph.post(
        '/graph/edges',
        knows(name(), name(), { note: `n${serial}` }),
      );
      if (answer.status === 201) edges.push(answer.body.id);
      return answer;
    },
    (graph) => graph.delete(edgePath((serial % 3 ? undefined : edges.pop()) ?? 'S1:a>1>1>>S1:b')),
  ];

  async function write() {
    while (running) {
      serial++;
      const answer = await pick(steps)(pick(graphs())).catch(() => undefined);
      if (answer && answer.status < 300) accepted++;
      // Another writer may have deleted the element.
      else if (answer?.status !== 400 && answer?.status !== 404)
        refused.push(answer ? `${answer.status} ${JSON.stringify(answer.body)}` : 'no answer');
    }
  }
  const writers = Array.from({ length: WRITERS }, write);

  return {
    /** Waits until this many more writes have been accepted. */
    async more(count = 40) {
      const goal = accepted + count;
      await until(`${count} more writes are accepted`, () => accepted >= goal);
    },
    /** Every write must have been accepted, but for the refusals that are `allowed`. */
    async stop(allowed?: RegExp) {
      running = false;
      await Promise.all(writers);
      expect(refused.splice(0).filter((refusal) => !allowed?.test(refusal))).toEqual([]);
    },
  };
}
