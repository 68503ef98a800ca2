import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../e2e/support/scratch.ts';
import { tableOf } from '../../../e2e/support/table.ts';
import { ClusterState } from '../../contract/state/state.ts';
import { choose } from '../routing/choose.ts';
import { readTable, writeTable } from './saved-table.ts';

const file = join(scratchFolder(), 'table');
const graphs = Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`g${n}`, {}]));
const table = tableOf({ replicas: { a: {}, b: {} }, graphs });

async function read(cluster = 'local', from = file) {
  const warnings: string[] = [];
  const log = pino({}, { write: (line) => warnings.push(JSON.parse(line).reason) });
  return { saved: await readTable(from, cluster, log), warnings };
}

test('a table is read as it was written', async () => {
  await writeTable(file, table);
  expect(await read()).toEqual({ saved: table, warnings: [] });
});

test.each([
  [false, 2],
  [true, 1],
])('a table that was saved with pinned %s spreads a graph over %i', async (pinned, count) => {
  await writeTable(file, tableOf({ replicas: { a: { binding: { pinned } }, b: {} } }));
  const state = new ClusterState();
  for (const change of (await read()).saved!.changes) state.apply(change);
  const need = {
    graphs: [{ space: 'DEFAULT', name: 'g' }],
    provisioner: false,
    port: 'rest',
  } as const;
  const chosen = [0, 1].map((tiebreak) =>
    choose(state, need, { reachable: () => true, load: () => 1 }, tiebreak),
  );
  expect(new Set(chosen.map((choice) => choice!.replica.id)).size).toBe(count);
});

test("a graph's configuration is not saved", async () => {
  await writeTable(
    file,
    tableOf({ replicas: {}, graphs: { g: { spec: { config: { password: 'hunter2' } } } } }),
  );
  expect(readFileSync(file, 'utf8')).not.toContain('hunter2');
});

test('a first start warns of nothing', async () => {
  expect(await read('local', `${file}-absent`)).toEqual({ saved: undefined, warnings: [] });
});

test("another cluster's table is ignored", async () => {
  await writeTable(file, table);
  expect(await read('other')).toEqual({
    saved: undefined,
    warnings: ['it is of the cluster local'],
  });
});

test.each<[string, (text: string) => string]>([
  ['empty', () => ''],
  ['cut within a line', (text) => text.slice(0, -20)],
  ['cut between lines', (text) => text.replace(/[^\n]*\n$/, '')],
  ['of another format', (text) => text.replace('table-1', 'table-2')],
  ['holding a value that breaks the contract', (text) => text.replace('http://a:8080', 'nowhere')],
])('a file that is %s is ignored with a warning', async (_, damage) => {
  await writeTable(file, table);
  writeFileSync(file, damage(readFileSync(file, 'utf8')));
  expect(await read()).toEqual({ saved: undefined, warnings: [expect.any(String)] });
});
