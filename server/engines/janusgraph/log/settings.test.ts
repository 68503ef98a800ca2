import { expect, test } from 'vitest';
import { LogSettings } from './settings.ts';

const graph = { name: 'g', logged: true, batchLoading: false, writeMs: 1, logWriteMs: 1 };
const answers = async () => ({ startedAt: 1, now: Date.now(), graphs: [graph] });
const fails = () => Promise.reject(new Error('no route'));
const late = (run: () => Promise<unknown>) => () => new Promise(setImmediate).then(run);

test.each([
  ['is live and fails', { rank: 0, run: fails }, 'serverSilent'],
  ['is draining and fails late', { rank: 1, run: late(fails) }, 'serverSilent'],
  ['is live, of no known version', { rank: 0, run: answers, version: null }, 'serverSilent'],
  ['is live and answers late', { rank: 0, run: late(answers) }, undefined],
  ['is down', { rank: 2, run: fails }, undefined],
  ['is down and hangs', { rank: 2, run: () => new Promise(() => {}) }, undefined],
])('beside one that answers, a server that %s', async (_, { run, ...other }, reason) => {
  const all = async () => [
    { id: 'a', version: '1.1.0', rank: 0, server: { run: answers } },
    { id: 'b', version: '1.1.0', ...other, server: { run } },
  ];
  const settings = new LogSettings({ all } as any, new AbortController().signal);
  const { gap, readable } = await settings.termsOf('g', Date.now());
  expect([gap?.reason, readable]).toEqual([reason, true]);
  if (gap) expect(gap.message).toMatch(/from b,.*(no route|version)/);
});
