import { describe, expect, test } from 'vitest';
import type { Graph } from '../../contract/graph.ts';
import { ClusterState } from '../../contract/state/state.ts';
import type { IndexStatus } from '../../store/index-work/status.ts';
import { AlertEvaluator } from '../alerts/evaluator.ts';
import { Draft } from '../draft.ts';
import { AT_REST } from './flow.ts';
import { LABELLED, seriesOf } from './metrics.ts';
import type { IndexReading } from './monitor.ts';
import { viewOfIndex } from './view.ts';

const cluster = 'local';
const iso = (ms: number) => new Date(ms).toISOString();
const graphOf = (name: string) =>
  ({ uid: name, cluster, space: 'DEFAULT', name, phase: 'published', wasReady: true }) as Graph;

const index = (change: object = {}, graph = 'shop') =>
  viewOfIndex(
    {
      ...{ id: graph, cluster, name: 'people', definition: { on: 'vertices', properties: [] } },
      ...{ backend: 'postgres', mode: 'direct', phase: 'ready', paused: false, indexers: 1 },
      ...{ backlog: 0, oldestMs: 0, deadLetters: 0, lastError: null, verify: null },
      ...{ createdAt: iso(0), ...change },
    } as unknown as IndexStatus,
    graphOf(graph),
    AT_REST,
    iso(1e6),
  );
const verified = (change: object) => ({
  verify: { state: 'done', repair: false, missing: 1, stale: 0, orphaned: 0, spared: 0, ...change },
});
const failing = { lastError: 'refused', lastErrorAt: iso(0), failing: true };
const old = { backlog: 1, oldestMs: 60_000 };

test.each([
  ['current', {}],
  ['current', failing],
  ['current', verified({ repair: true })],
  ['indexing', { backlog: 1, ...failing, failing: false }],
  ['filling', { phase: 'creating' }],
  ['drifted', verified({})],
  ['drifted', verified({ repair: true, orphaned: 1, spared: 1 })],
  ['incomplete', { deadLetters: 1, backlog: 1 }],
  ['failing', { backlog: 1, ...failing }],
  ['stalled', { indexers: 0, backlog: 1, ...failing }],
  ['paused', { paused: true, backlog: 1, ...failing }],
])('an index is %s with %j', (state, change) => {
  expect(index(change).state).toBe(state);
});

const follower = { readTo: iso(1e6), lagMs: 0, gap: null, gapSince: null, error: null };
const followed = (change: object = {}, more: object = {}) =>
  index({ backend: 'engine', refusal: null, follower: { ...follower, ...change }, ...more });
const logOff = {
  ...{ readTo: null, lagMs: null, gapSince: iso(0) },
  gap: {
    reason: 'logDisabled',
    message: 'It is off.',
    advice: 'Restart.',
    setting: 'tx.log-tx=true',
  },
};

test.each([
  [undefined, {}, {}],
  [undefined, { lagMs: 29_000, error: 'one failed read' }, {}],
  ['followerStalled', { lagMs: 30_000 }, {}],
  ['followerStalled', { lagMs: null, error: 'it never could read' }, {}],
  ['followerAbsent', {}, { indexers: 0 }],
  ['followerAbsent', {}, { follower: null }],
  ['followerAbsent', logOff, { indexers: 0 }],
  ['logDisabled', logOff, { paused: true }],
  ['indexRefused', {}, { refusal: 'Its name collides.' }],
])("an engine's index is unprotected for the reason %s with %j %j", (reason, change, more) => {
  const { state, unprotected, drainMs } = followed(change, more);
  expect([state, unprotected?.reason, drainMs]).toEqual(
    reason ? ['unprotected', reason, null] : ['current', undefined, 0],
  );
});

test('metrics label a bounded number of indexes, the troubled first, and lose none', () => {
  const calm = Array.from({ length: 3 * LABELLED }, (_, place) => index({}, `g${place}`));
  const series = seriesOf([...calm, index({ deadLetters: 1 }, 'last')]);
  expect(series).toHaveLength(LABELLED + 1);
  expect(series[0]?.labels.graph).toBe('DEFAULT/last');
  expect(series.at(-1)?.labels).toEqual({ cluster, graph: '', index: '' });
  expect(series.flatMap(({ indexes }) => indexes)).toHaveLength(calm.length + 1);
});

describe('alerts', () => {
  function scene() {
    const state = new ClusterState();
    const evaluator = new AlertEvaluator(() => new Map([[cluster, state]]));
    const open = () => [...state.alerts.values()].filter(({ resolvedAt }) => !resolvedAt);
    let now = 1e6;
    /** Reviews a reading of `suspects`, or no reading, and gives the open alerts. */
    return (suspects?: ReturnType<typeof index>[], more: Partial<IndexReading> = {}) => {
      now += 10_000;
      for (const { graph } of suspects ?? [])
        state.apply({ kind: 'graph', value: graphOf(graph.name), deleted: false });
      const knownAlerts = new Set(open().map(({ id }) => id));
      const reading = { at: iso(now), knownAlerts, oldBacklogMs: 60_000, ...more };
      const circumstances = { actor: 'test', now, revision: 0, leaseOf: () => undefined };
      const draft = new Draft(cluster, state, circumstances);
      evaluator.review(draft, true, suspects && { ...reading, suspects });
      return open();
    };
  }

  test('an old backlog names its cause, and ends only well below the limit', () => {
    const review = scene();
    expect(review([index({ ...old, oldestMs: 59_000 })])).toEqual([]);
    expect(review([index({ ...old, ...failing })])).toMatchObject([
      { kind: 'indexBacklogOld', detail: 'refused', action: null, since: iso(1e6 - 60_000) },
    ]);
    expect(review([index({ ...old, oldestMs: 31_000, paused: true })])).toMatchObject([
      { action: 'resumeIndex' },
    ]);
    expect(review([index({ ...old, oldestMs: 29_000 })])).toEqual([]);
  });

  test('a missing indexer is one alert, and not while it may be restarting', () => {
    const review = scene();
    const stalled = ['a', 'b'].map((graph) => index({ ...old, indexers: 0 }, graph));
    const since = { unservedSince: iso(1e6) };
    expect(review(stalled, since)).toEqual([]);
    expect(review(stalled, since)).toMatchObject([{ kind: 'noIndexer', since: iso(1e6) }]);
  });

  test('an unprotected index names the setting, once that has lasted', () => {
    const review = scene();
    expect(review([followed({ ...logOff, gapSince: iso(1e6 - 29_000) })])).toEqual([]);
    expect(review([followed(logOff)])).toMatchObject([
      { kind: 'indexUnprotected', advice: 'Set tx.log-tx=true. Restart.', since: iso(0) },
    ]);
    expect(review([])).toEqual([]);
  });

  test('with no indexer, one alert says that the indexes are unprotected', () => {
    const absent = [followed({ readTo: iso(0) }, { indexers: 0 })];
    expect(scene()(absent, { unservedSince: iso(0) })).toMatchObject([
      { kind: 'noIndexer', summary: expect.stringContaining('unprotected') },
    ]);
  });

  test('drift stays open while a repair runs', () => {
    const review = scene();
    const running = [index(verified({ state: 'running', repair: true }))];
    expect(review(running)).toEqual([]);
    expect(review([index(verified({}))])).toMatchObject([{ action: 'repairIndex' }]);
    expect(review(running)).toHaveLength(1);
    expect(review([])).toEqual([]);
  });

  test.each([
    [false, { repair: true, spared: 1 }, undefined],
    [false, {}, undefined],
    [true, {}, 'repairIndex'],
  ])('with exclusive: %s, orphans found by %j get the button %s', (exclusive, change, action) => {
    const [alert] = scene()([index({ exclusive, ...verified({ orphaned: 1, ...change }) })]);
    expect([alert.kind, alert.action ?? undefined]).toEqual(['indexDrift', action]);
    expect(alert.advice.includes('another graph')).toBe(!exclusive);
  });

  test('an index that may be shared gets no button while a later verify runs', () => {
    const review = scene();
    review([index({ exclusive: false, ...verified({ orphaned: 1 }) })]);
    const [alert] = review([index({ exclusive: false, ...verified({ state: 'running' }) })]);
    expect([alert.kind, alert.action ?? undefined]).toEqual(['indexDrift', undefined]);
  });

  test('a coordinator with no reading, or an older one, does not end an alert', () => {
    const review = scene();
    const raised = review([index({ deadLetters: 1 })]);
    expect(raised).toMatchObject([{ kind: 'indexDeadLetters' }]);
    expect(review()).toEqual(raised);
    expect(review([], { knownAlerts: new Set() })).toEqual(raised);
    expect(review([])).toEqual([]);
  });

  test('trouble in many graphs is one alert', () => {
    const many = [...'abcdefg'].map((graph) => index({ deadLetters: 1 }, graph));
    expect(scene()(many)).toMatchObject([
      { graph: null, summary: expect.stringMatching(/7 graphs/) },
    ]);
  });
});
