import { expect, it } from 'vitest';
import { EngineError } from '../../engines/engine.ts';
import { aborted } from '../../runtime/pause.ts';
import { doctor, isHealthy } from './doctor.ts';
import type { Patient } from './doctor.ts';
import { renderReport } from './render.ts';

const { signal } = new AbortController();
const graphs = (count: number) =>
  Array.from({ length: count }, (_, at) => ({ space: 'DEFAULT', name: `g${at}` }));
const sound = { schema: {}, fingerprint: 'same' };
const unbound = () => Promise.reject(new EngineError('refused', 'Could not rebind \x1b[2J'));

function patient(id: string, admin: Partial<Patient['admin']> = {}): Patient {
  const capabilities = { provisions: id === 'master', coherentSchema: false, fencedDeletes: false };
  return {
    id,
    admin: {
      describe: async () => ({ version: '1', capabilities, bootId: null }),
      list: async () => ({ spaces: ['DEFAULT'], graphs: graphs(1) }),
      prove: async () => sound,
      diagnose: async () => [],
      ...admin,
    },
  };
}

it('asks only the master for the list, and says so', async () => {
  const report = await doctor([patient('worker', { list: unbound }), patient('master')], signal);
  expect(renderReport(report)).toEqual([
    'Healthy: 1 graph checked on 2 servers.',
    'Nothing was written. To list the graphs, master opened any that it had not.',
  ]);
});

it('passes over a graph that was being created', async () => {
  let asked = 0;
  const late = patient('worker', { prove: async () => (asked++ === 0 ? unbound() : sound) });
  expect(isHealthy(await doctor([patient('master'), late], signal))).toBe(true);
});

it('passes over a graph that was being dropped', async () => {
  let asked = 0;
  const list = async () => ({ spaces: [], graphs: graphs(asked++ === 0 ? 1 : 0) });
  expect(isHealthy(await doctor([patient('master', { list, prove: unbound })], signal))).toBe(true);
});

it('goes on when the master is down', async () => {
  const report = await doctor(
    [patient('master', { describe: unbound }), patient('worker', { prove: unbound })],
    signal,
  );
  expect(report.findings.map(({ kind, servers }) => [kind, ...servers])).toEqual([
    ['noReadyReplica', 'worker'],
    ['replicaLost', 'master'],
  ]);
});

it('is not healthy when time ran out, and blames no graph for that', async () => {
  const stop = new AbortController();
  const prove = () => {
    stop.abort();
    return aborted(stop.signal).then(unbound);
  };
  const report = await doctor([patient('master', { prove })], stop.signal);
  expect([isHealthy(report), report.unchecked, report.findings]).toEqual([false, 1, []]);
});

it("gives advice once for many alike, and keeps the engine's words from the terminal's controls", async () => {
  const list = async () => ({ spaces: [], graphs: graphs(25) });
  const report = await doctor(
    [patient('master', { list }), patient('worker', { prove: unbound })],
    signal,
  );
  const text = renderReport(report).join('\n');
  expect(report.findings).toHaveLength(25);
  expect(text.match(/To do:/g)).toHaveLength(1);
  expect(text).toContain('And 15 more');
  expect(text).not.toContain('\x1b');
});
