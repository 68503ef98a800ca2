// Real faults, one after another on the same cluster. The last test restarts the workers, which cures them.
import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { kill, password, servers, start, up } from '../../scripts/engines/hugegraph.mjs';
import type { DoctorReport } from '../../server/cli/doctor/doctor.ts';
import type { Admin, GraphRef } from '../../server/engines/engine.ts';
import { hugegraphAdmin } from '../../server/engines/hugegraph/admin.ts';
import {
  freshGraph,
  native,
  nativeCreate,
  nativeDrop,
  routeOf,
  serverFlags,
  stockSettings,
} from '../support/hugegraph.ts';
import { until } from '../support/until.ts';

const { signal } = new AbortController();
const [ours, theirs, dropped, reborn, missed] = [
  'ours',
  'theirs',
  'dropped',
  'reborn',
  'missed',
].map(freshGraph);
const [, SECOND, THIRD] = servers.map(({ url }) => new URL(url).host);
let admins: Admin[];
let master: Admin;

function runDoctor(...more: string[]) {
  return spawnSync(
    process.execPath,
    ['bin/graphwarden.js', 'doctor', '--engine', 'hugegraph', ...serverFlags, ...more],
    {
      env: { ...process.env, GRAPHWARDEN_ENGINE_PASSWORD: password() },
      encoding: 'utf8',
    },
  );
}

/** The findings about one graph, or about no graph. Other test files may have left theirs. */
function findings(graph: GraphRef | null) {
  const report: DoctorReport = JSON.parse(runDoctor('--json').stdout);
  return report.findings.filter((finding) => finding.graph?.name === graph?.name);
}

const bindEverywhere = (graph: GraphRef) =>
  Promise.all(admins.map((admin) => admin.bind(graph, signal)));

beforeAll(async () => {
  await up();
  // Through REST alone they would cure crossed answers as they found them.
  admins = stockSettings().map((settings, place) =>
    hugegraphAdmin({ ...settings, gremlinUrl: servers[place].gremlinUrl }),
  );
  await Promise.all(admins.map((admin) => admin.describe(signal)));
  master = admins[0];
  await nativeCreate(theirs);
  for (const graph of [ours, dropped, reborn]) await master.create(graph, {}, signal);
  for (const graph of [ours, theirs, dropped, reborn]) await bindEverywhere(graph);
});

afterAll(async () => {
  await up();
  for (const graph of [ours, theirs, dropped, reborn, missed]) await master.drop(graph, signal);
});

it('finds nothing wrong with sound graphs', () => {
  expect([...findings(ours), ...findings(null)]).toEqual([]);
});

it('shows how a schema diverged, and changes nothing', async () => {
  await master.applySchema(ours, { properties: { age: 'int' } }, signal);
  const { status, stdout } = runDoctor();
  expect(status).toBe(1);
  expect(stdout).toContain(`properties.age is missing on ${SECOND}, ${THIRD} and {int} on`);
  expect(findings(ours)).toMatchObject([{ kind: 'schemaDiverged' }]);
});

it('finds a graph that deaf servers missed and leaves it unbound, and bind cures it', async () => {
  await kill('pd');
  const withoutPd = await master.exists(missed, signal).catch((error) => error);
  await start('pd');
  expect(withoutPd, String(withoutPd)).toMatchObject({ failure: 'unavailable' });
  await until(
    'the master can create again',
    () => master.create(missed, {}, signal).then(() => true),
    90_000,
  );

  expect(findings(missed)).toMatchObject([
    {
      kind: 'bindingFailed',
      servers: [SECOND, THIRD],
      detail: expect.stringContaining('Could not rebind'),
    },
  ]);
  await expect(admins[1].prove(missed, signal)).rejects.toThrow(/Could not rebind/);
  await bindEverywhere(missed);
  expect(findings(missed)).toEqual([]);
});

it('finds a drop that deaf servers missed, and release cures it', async () => {
  await master.drop(dropped, signal);
  expect(findings(dropped).map(({ kind, servers }) => [kind, ...servers])).toEqual([
    ['dropMissed', SECOND],
    ['dropMissed', THIRD],
  ]);
  expect(await admins[1].exists(dropped, signal)).toBe(false);
  expect((await admins[1].list(signal)).graphs.map(({ name }) => name)).not.toContain(dropped.name);

  await Promise.all(admins.map((admin) => admin.release(dropped, signal)));
  for (const server of [1, 2])
    expect((await native(server, 'GET', routeOf(dropped))).status).toBe(404);
});

it('spares a newer graph of the name when a deaf server is released late', async () => {
  const schema = { vertices: { thing: { id: 'string' as const } } };
  const vertices = `${routeOf(reborn)}/graph/vertices`;
  await master.applySchema(reborn, schema, signal);
  expect(
    (await native(1, 'POST', vertices, { id: 'old', label: 'thing', properties: {} })).status,
  ).toBe(201);
  await nativeDrop(reborn);
  await master.create(reborn, {}, signal);
  await master.applySchema(reborn, schema, signal);
  await native(0, 'POST', vertices, { id: 'new', label: 'thing', properties: {} });

  await admins[1].release(reborn, signal);
  for (const server of [0, 1])
    expect((await native(server, 'GET', vertices)).body.vertices).toMatchObject([{ id: 'new' }]);
});

it('finds crossed answers', async () => {
  expect(await admins[2].diagnose(signal)).not.toContainEqual(
    expect.objectContaining({ kind: 'answersCrossed' }),
  );
  await native(2, 'POST', '/gremlin', { gremlin: '1', aliases: { g: '__g_DEFAULT-absent' } });
  await until('a routine check sees it', async () =>
    (await admins[2].diagnose(signal)).some(({ kind }) => kind === 'answersCrossed'),
  );
  expect(findings(null)).toMatchObject([{ kind: 'answersCrossed', servers: [THIRD] }]);
});

it('reports stopped servers, which afterwards bind every graph', async () => {
  const before = await admins[2].describe(signal);
  await Promise.all([kill('server2'), kill('server3')]);
  await expect(admins[2].describe(signal)).rejects.toMatchObject({ failure: 'unavailable' });
  expect(findings(null).map(({ kind, servers }) => [kind, ...servers])).toEqual([
    ['replicaLost', SECOND],
    ['replicaLost', THIRD],
  ]);

  const starting = up();
  const after = await until(
    'the third server is usable',
    () => admins[2].describe(signal),
    200_000,
  );
  await admins[2].bind(ours, signal);
  await starting;
  expect(after.bootId).not.toBe(before.bootId);
  expect((await admins[2].prove(ours, signal)).schema.properties).toEqual({ age: 'int' });
  expect(await admins[2].diagnose(signal)).toEqual([]);
  await expect(admins[2].prove(theirs, signal)).rejects.toThrow(/Could not rebind/);
  expect((await admins[2].bind(theirs, signal))?.done).toContain('have every server open it again');
});
