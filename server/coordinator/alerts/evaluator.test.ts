import { randomUUID } from 'node:crypto';
import { describe, expect, it, vi } from 'vitest';
import { alert as alertSchema, lastedMs } from '../../contract/alert.ts';
import { DEFAULT_SETTINGS } from '../../contract/cluster.ts';
import type { ClusterSettings } from '../../contract/cluster.ts';
import type { Entities, Kind } from '../../contract/event.ts';
import { finding } from '../../contract/finding.ts';
import type { Finding } from '../../contract/finding.ts';
import type { Binding, Graph } from '../../contract/graph.ts';
import type { IndexView } from '../../contract/indexes/status.ts';
import type { Operation } from '../../contract/operation.ts';
import type { Replica } from '../../contract/replica.ts';
import { ClusterState } from '../../contract/state/state.ts';
import type { Lease } from '../../store/leases.ts';
import { Draft } from '../draft.ts';
import type { IndexReading } from '../indexes/monitor.ts';
import { open } from '../operations/move.ts';
import { expireAlerts, HISTORY_COUNT, REOPEN_MS, REWORD_MS } from './lifecycle.ts';
import { AlertEvaluator } from './evaluator.ts';
import { renderRunbook } from './runbook.ts';

const cluster = 'local';
const MONTH_MS = 30 * 24 * 3_600_000;
const names = (prefix: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${prefix}${index + 1}`);

/** A healthy cluster of replicas r1… and graphs g1…, with a clock. Only r1 provisions. */
class Scene {
  state = new ClusterState();
  readonly evaluators: AlertEvaluator[] = [];
  now = Date.parse('2030-01-01T00:00:00Z');
  conclusive = true;
  jumps: any[] = [];
  #vitals = new Map<string, Partial<Lease>>();
  #index: { change: Partial<IndexView>; since: number } | undefined;

  constructor({ replicas = 3, graphs = 1 } = {}) {
    this.addCoordinator();
    this.declare(replicas, graphs);
  }

  /** As in the ledger, a cluster that is declared has a new state. */
  declare(replicas: number, graphs: number) {
    this.state = new ClusterState();
    this.settings({});
    for (const id of names('r', replicas)) this.replica(id, {});
    for (const name of names('g', graphs)) {
      this.graph(name, {});
      for (const id of names('r', replicas)) this.binding(name, id, {});
    }
  }

  get at() {
    return new Date(this.now).toISOString();
  }

  get open() {
    return [...this.state.alerts.values()].filter(({ resolvedAt }) => resolvedAt === null);
  }

  /** The open alerts, each as "kind replica gateway graph". */
  get subjects() {
    return this.open
      .map((one) => [one.kind, one.replica, one.gateway, one.graph?.name].filter(Boolean).join(' '))
      .sort();
  }

  addCoordinator() {
    this.evaluators.push(new AlertEvaluator(() => new Map([[cluster, this.state]])));
  }

  decide(rule: (draft: Draft) => unknown) {
    const seenAt = this.at;
    const healthy = { cluster, seenAt, expiresAt: seenAt, connected: true, lagMs: 0 };
    const draft = new Draft(cluster, this.state, {
      actor: 'test',
      now: this.now,
      revision: 0,
      leaseOf: (role, id) => ({
        ...healthy,
        role,
        id,
        reconnects: 0,
        revision: 0,
        ...this.#vitals.get(id),
      }),
    });
    rule(draft);
    for (const evaluator of this.evaluators) evaluator.follow(draft.events);
    return draft.events;
  }

  /** Lets time pass, has every coordinator sweep, and gives the types of the events. */
  sweep(ms = 0) {
    this.now += ms;
    return this.evaluators
      .flatMap((evaluator) =>
        this.decide((draft) =>
          evaluator.review(draft, this.conclusive, this.#reading(), {
            at: this.at,
            knownAlerts: new Set(this.open.map(({ id }) => id)),
            jumps: this.jumps,
          }),
        ),
      )
      .map(({ type }) => type);
  }

  put<K extends Kind>(kind: K, value: Entities[K]) {
    this.decide((draft) => draft.put('cluster.declared', kind, value, ''));
  }

  settings(change: Partial<ClusterSettings>) {
    const settings = { ...DEFAULT_SETTINGS, ...change };
    this.put('cluster', { name: cluster, engine: 'hugegraph', settings, createdAt: this.at });
  }

  /** How the search index of g1 differs from a healthy one, from now on. */
  index(change: Partial<IndexView>) {
    this.#index = { change, since: this.now };
  }

  #reading(): IndexReading | undefined {
    if (!this.#index) return undefined;
    const { change, since } = this.#index;
    const { uid, space, name } = [...this.state.graphs.values()][0]!;
    const index = {
      ...{ at: this.at, graph: { uid, space, name }, name: 'people', backend: 'postgres' },
      ...{ indexers: 1, deadLetters: 0, oldestMs: change.backlog ? this.now - since : 0 },
      ...change,
    } as IndexView;
    return {
      at: this.at,
      suspects: [index],
      unservedSince: index.indexers ? undefined : new Date(since).toISOString(),
      knownAlerts: new Set(this.open.map(({ id }) => id)),
      oldBacklogMs: 120_000,
    };
  }

  vitals(id: string, vitals: Partial<Lease>) {
    this.#vitals.set(id, vitals);
  }

  replica(id: string, change: Partial<Replica>) {
    this.put('replica', {
      ...{ cluster, id, url: `http://${id}:8080`, gremlinUrl: null, version: null, error: null },
      ...{ presence: 'live', since: this.at, draining: false, incarnation: id, findings: [] },
      capabilities: { provisions: id === 'r1', coherentSchema: false, fencedDeletes: false },
      ...change,
    });
  }

  gateway(id: string, presence: 'live' | 'silent') {
    this.put('gateway', { cluster, id, url: `http://${id}:7401`, presence, since: this.at });
  }

  graph(name: string, change: Partial<Graph>) {
    for (const value of this.state.operationsOn(name))
      this.state.apply({ kind: 'operation', value, deleted: true });
    this.put('graph', {
      ...{ uid: name, cluster, space: 'DEFAULT', name, origin: 'created', phase: 'published' },
      ...{ spec: {}, generation: 1, fingerprint: 'f', schema: null, wasReady: true },
      ...{ unreleased: [], error: null, nameDroppedAt: null, retriedAt: null },
      ...{ createdAt: this.at, publishedAt: this.at },
      ...change,
    });
  }

  operation(name: string, kind: 'create' | 'drop', change: Partial<Operation> = {}) {
    this.graph(name, {
      phase: kind === 'drop' ? 'deleting' : 'preparing',
      wasReady: kind === 'drop',
    });
    const runner = { replica: 'r1', incarnation: this.state.replicas.get('r1')!.incarnation! };
    const status = { state: 'running', ...runner, expiresAt: null } as const;
    this.decide((draft) =>
      open(draft, kind, this.state.graphs.get(name)!, { attempt: 1, status, ...change }),
    );
  }

  binding(graph: string, replica: string, change: Partial<Binding>) {
    this.put('binding', {
      ...{ cluster, graph, replica, incarnation: replica, state: 'READY', since: this.at },
      ...{ generation: 1, fingerprint: 'f', schema: null, error: null },
      ...{ attempts: 0, nextTryAt: null },
      ...change,
    });
  }
}

const SILENT = { presence: 'silent' } as const;
const FAILED = { state: 'FAILED', error: 'No room.' } as const;
const STALE = { state: 'STALE' } as const;
const found = (kind: Finding['kind'], name?: string): Finding => ({
  ...{ kind, severity: 'warning', summary: 'It is so.', detail: 'Seen.', advice: 'Restart it.' },
  graph: name ? { space: 'DEFAULT', name } : null,
});

type Step = (scene: Scene) => unknown;
const everywhere = (scene: Scene, graph: string, change: Partial<Binding>) =>
  scene.state.replicaList().forEach(({ id }) => scene.binding(graph, id, change));

const FAULTS: [subject: string, afterMs: number, action: string | null, cause: Step, cure: Step][] =
  [
    [
      'replicaLost r2',
      0,
      'forgetReplica',
      (s) => s.replica('r2', SILENT),
      (s) => s.replica('r2', {}),
    ],
    [
      'replicaLost r3',
      0,
      'forgetReplica',
      (s) => s.replica('r3', { presence: 'down' }),
      (s) => s.replica('r3', {}),
    ],
    [
      'replicaWithoutAgent r4',
      30_000,
      'forgetReplica',
      (s) => s.replica('r4', { presence: 'declared' }),
      (s) => s.replica('r4', {}),
    ],
    [
      'gatewayLost gw',
      0,
      'forgetGateway',
      (s) => s.gateway('gw', 'silent'),
      (s) => s.gateway('gw', 'live'),
    ],
    [
      'bindingFailed r2 g1',
      2000,
      'retryGraph',
      (s) => s.binding('g1', 'r2', FAILED),
      (s) => s.binding('g1', 'r2', {}),
    ],
    [
      'schemaDiverged r2 g1',
      15_000,
      'retryGraph',
      (s) => s.binding('g1', 'r2', STALE),
      (s) => s.binding('g1', 'r2', {}),
    ],
    [
      'noReadyReplica g1',
      10_000,
      'retryGraph',
      (s) => everywhere(s, 'g1', { state: 'LOADING' }),
      (s) => s.binding('g1', 'r2', {}),
    ],
    [
      'noReadyReplica g1',
      10_000,
      null,
      (s) => names('r', 3).forEach((id) => s.replica(id, { draining: true })),
      (s) => s.replica('r2', {}),
    ],
    [
      'createStuck preparing',
      60_000,
      'retryGraph',
      (s) => s.operation('preparing', 'create'),
      (s) => s.graph('preparing', {}),
    ],
    [
      'createStuck loading',
      60_000,
      'retryGraph',
      (s) => s.graph('loading', { wasReady: false }),
      (s) => everywhere(s, 'loading', {}),
    ],
    [
      'deleteStuck g1',
      60_000,
      'retryGraph',
      (s) => s.operation('g1', 'drop'),
      (s) => s.graph('g1', {}),
    ],
    [
      'deleteStuck held',
      60_000,
      'retryGraph',
      (s) => s.graph('held', { phase: 'releasing', unreleased: ['r2'] }),
      (s) =>
        s.decide((draft) =>
          draft.remove('graph.dropped', 'graph', s.state.graphs.get('held')!, ''),
        ),
    ],
    [
      'digestJumped g1',
      0,
      null,
      (s) =>
        (s.jumps = [{ cluster, graph: 'DEFAULT/g1', digest: 'd', shape: 'g.V()', slower: true }]),
      (s) => (s.jumps = []),
    ],
    [
      'watchLagging r2',
      10_000,
      null,
      (s) => s.vitals('r2', { lagMs: 10_000 }),
      (s) => s.vitals('r2', {}),
    ],
    [
      'watchLagging gw',
      10_000,
      null,
      (s) => [s.gateway('gw', 'live'), s.vitals('gw', { connected: false })],
      (s) => s.vitals('gw', {}),
    ],
    [
      'answersCrossed r2',
      0,
      'drainReplica',
      (s) => s.replica('r2', { findings: [found('answersCrossed')] }),
      (s) => s.replica('r2', {}),
    ],
    [
      'tasksBlocked r2',
      0,
      'drainReplica',
      (s) => s.replica('r2', { findings: [found('tasksBlocked')] }),
      (s) => s.replica('r2', {}),
    ],
    [
      'dropMissed r2 old',
      0,
      null,
      (s) => s.replica('r2', { findings: [found('dropMissed', 'old')] }),
      (s) => s.replica('r2', {}),
    ],
    [
      'indexStuck g1',
      0,
      'finishIndexes',
      (s) => {
        const index = { on: '*', kind: 'unique' as const, properties: ['a'] };
        s.graph('g1', {
          schema: { unfinished: { byA: { section: 'indexes', disabled: false, index } } },
        });
        for (const id of ['r1', 'r2']) s.replica(id, { findings: [found('indexStuck', 'g1')] });
      },
      (s) => s.graph('g1', { schema: {} }),
    ],
    [
      'deadInstance',
      0,
      'closeInstances',
      (s) => {
        const instances = [{ id: 'dead1', graph: 'g1', openedAt: s.at, stuckIndexes: ['byName'] }];
        s.replica('r2', { findings: [{ ...found('deadInstance'), instances }] });
      },
      (s) => s.replica('r2', {}),
    ],
    [
      'untestedVersion',
      0,
      null,
      (s) => s.replica('r2', { findings: [found('untestedVersion')] }),
      (s) => s.replica('r2', {}),
    ],
    ['noIndexer', 15_000, null, (s) => s.index({ indexers: 0 }), (s) => s.index({})],
    [
      'indexBacklogOld g1',
      120_000,
      'resumeIndex',
      (s) => s.index({ backlog: 1, paused: true }),
      (s) => s.index({}),
    ],
    [
      'indexDeadLetters g1',
      0,
      'retryIndex',
      (s) => s.index({ deadLetters: 1 }),
      (s) => s.index({}),
    ],
    [
      'indexUnprotected g1',
      30_000,
      null,
      (s) =>
        s.index({
          unprotected: {
            since: s.at,
            message: 'It is off.',
            advice: 'Turn it on.',
          } as IndexView['unprotected'],
        }),
      (s) => s.index({}),
    ],
    [
      'indexRefused g1',
      30_000,
      null,
      (s) => s.index({ refusal: { since: s.at, message: 'It is missing.' } }),
      (s) => s.index({}),
    ],
    [
      'indexDrift g1',
      0,
      'repairIndex',
      (s) =>
        s.index({
          verify: { state: 'done', missing: 1, stale: 0, orphaned: 0 } as IndexView['verify'],
        }),
      (s) => s.index({}),
    ],
  ];

describe('each fault', () => {
  it.each(FAULTS)(
    '%s is raised after %i ms, once, and resolves',
    (subject, afterMs, action, cause, cure) => {
      const scene = new Scene();
      scene.addCoordinator();
      const since = scene.at;
      cause(scene);
      if (afterMs) expect([...scene.sweep(), ...scene.sweep(afterMs - 1)]).toEqual([]);
      expect(scene.sweep(afterMs && 1)).toEqual(['alert.raised']);
      expect(scene.subjects).toEqual([subject]);
      const alert = alertSchema.parse(scene.open[0]);
      expect(alert.action).toBe(action);
      expect(alert.since <= since).toBe(true);

      // Neither time nor a coordinator that has just started changes it.
      scene.addCoordinator();
      expect([...scene.sweep(), ...scene.sweep(60_000)]).toEqual([]);
      cure(scene);
      expect(scene.sweep()).toEqual(['alert.resolved']);
    },
  );

  it('is in the table above and has an entry in the runbook', async () => {
    const page = await renderRunbook();
    const kinds = finding.shape.kind.options;
    const stored = FAULTS.map(([subject]) => subject.split(' ')[0]);
    expect(new Set([...stored, 'databaseAway'])).toEqual(new Set(kinds));
    const linked = [...page.matchAll(/href="#?([^"]*)"/g)].map(([, anchor]) => anchor);
    for (const anchor of [...kinds, 'heartbeat', ...linked])
      expect(page).toContain(`id="${anchor}"`);
  });
});

describe('what is raised a minute later', () => {
  const onAll = (scene: Scene, replica: string, change: Partial<Binding>) =>
    [...scene.state.graphs.keys()].forEach((graph) => scene.binding(graph, replica, change));
  const all = names('r', 7);

  it.each<[string, Step, string[]]>([
    ['nothing, when all is well', () => undefined, []],
    [
      'nothing for a replica that was drained first',
      (s) => s.replica('r2', { ...SILENT, draining: true }),
      [],
    ],
    [
      "nothing for an earlier incarnation's failure",
      (s) => s.binding('g1', 'r2', { ...FAILED, incarnation: 'old' }),
      [],
    ],
    [
      'nothing while a delete waits out an earlier call',
      (s) =>
        s.operation('g1', 'drop', {
          status: { state: 'quarantined', until: new Date(s.now + 68_000).toISOString() },
        }),
      [],
    ],
    [
      'one for a lost replica, whatever else is wrong with it',
      (s) => {
        onAll(s, 'r2', FAILED);
        s.vitals('r2', { lagMs: 99_000 });
        s.replica('r2', { ...SILENT, findings: [found('answersCrossed')] });
      },
      ['replicaLost r2'],
    ],
    [
      'one for a lost master, and none for the operations that wait',
      (s) => [s.operation('new', 'create'), s.operation('g1', 'drop'), s.replica('r1', SILENT)],
      ['replicaLost r1'],
    ],
    [
      'one for each replica of a cluster that is down',
      (s) => all.forEach((id) => s.replica(id, SILENT)),
      all.map((id) => `replicaLost ${id}`),
    ],
    [
      'one for a replica that fails on every graph',
      (s) => onAll(s, 'r2', FAILED),
      ['bindingFailed r2'],
    ],
    [
      'one for a replica that is stale on every graph',
      (s) => onAll(s, 'r2', STALE),
      ['schemaDiverged r2'],
    ],
    [
      'two for a graph that fails on every replica',
      (s) => everywhere(s, 'g1', FAILED),
      ['bindingFailed g1', 'noReadyReplica g1'],
    ],
    [
      'one when no graph is served',
      (s) => all.forEach((id) => s.replica(id, { incarnation: 'new' })),
      ['noReadyReplica'],
    ],
    [
      'one for many stuck creates',
      (s) => names('new', 20).forEach((name) => s.operation(name, 'create')),
      ['createStuck'],
    ],
    [
      'one for many missed drops',
      (s) =>
        s.replica('r2', { findings: names('old', 20).map((name) => found('dropMissed', name)) }),
      ['dropMissed r2'],
    ],
    [
      'only the loss of the last replica that was ready',
      (s) => [
        everywhere(s, 'g1', { state: 'LOADING' }),
        s.binding('g1', 'r2', {}),
        s.sweep(1000),
        s.replica('r2', SILENT),
      ],
      ['replicaLost r2'],
    ],
    [
      'an outage that came after a loss',
      (s) => [
        s.replica('r2', SILENT),
        s.sweep(1000),
        everywhere(s, 'g1', { state: 'LOADING' }),
        s.binding('g1', 'r2', {}),
      ],
      ['noReadyReplica g1', 'replicaLost r2'],
    ],
  ])('%s', (_, cause, subjects) => {
    const scene = new Scene({ replicas: 7, graphs: 150 });
    cause(scene);
    scene.sweep(60_000);
    expect(scene.subjects).toEqual(subjects);
  });
});

describe('the words', () => {
  const stale =
    (settings: Partial<ClusterSettings>, origin: Graph['origin']): Step =>
    (s) => [s.settings(settings), s.graph('g1', { origin }), s.binding('g1', 'r1', STALE)];

  it.each<[RegExp, Step]>([
    [/gateways fall back on it/, (s) => s.replica('r1', SILENT)],
    [
      /no other ready replica\. Creates, drops and schema changes/,
      (s) => s.replica('r1', { presence: 'down' }),
    ],
    [/No room\./, (s) => s.binding('g1', 'r1', FAILED)],
    [/only observed/, stale({ observe: true }, 'created')],
    [/Refreshing it has not helped/, stale({}, 'adopted')],
    [/waits for an operator.*only then retry/, (s) => s.operation('g1', 'drop')],
  ])('say %s', (words, cause) => {
    const scene = new Scene({ replicas: 1 });
    cause(scene);
    scene.sweep(16 * 60_000);
    expect(scene.open.map((one) => `${one.summary} ${one.detail} ${one.advice}`).join()).toMatch(
      words,
    );
  });

  it('follow a changing error at a bounded rate', () => {
    const scene = new Scene();
    const since = scene.at;
    const events = names('error ', 80).flatMap((error) => {
      scene.binding('g1', 'r2', { ...FAILED, error, since });
      return scene.sweep(REWORD_MS / 20);
    });
    expect(events).toEqual(['alert.raised', ...Array<string>(4).fill('alert.updated')]);
    scene.sweep(REWORD_MS);
    expect(scene.open[0]?.detail).toBe('error 80');
  });

  it.each([8, 150])(
    'are agreed among coordinators that met %i faults in another order',
    (graphs) => {
      const scene = new Scene({ graphs });
      for (const name of names('g', graphs).reverse())
        scene.binding(name, 'r2', { ...FAILED, error: name });
      scene.addCoordinator();
      expect([...scene.sweep(2000), ...scene.sweep(REWORD_MS)]).toEqual(['alert.raised']);
    },
  );
});

describe('an alert', () => {
  function flap(scene: Scene) {
    scene.replica('r2', SILENT);
    scene.sweep(1000);
    scene.replica('r2', {});
    scene.sweep(1000);
  }

  it('is reopened when its cause comes back soon, and is new when it comes back late', () => {
    const scene = new Scene();
    for (let round = 0; round < 10; round++) flap(scene);
    scene.sweep(REOPEN_MS);
    flap(scene);
    expect([...scene.state.alerts.values()].map(({ recurrences }) => recurrences)).toEqual([9, 0]);
  });

  it('of dead instances waits until a rollout is over, as a stopping server looks dead', () => {
    const scene = new Scene();
    const instances = [{ id: 'dead1', graph: 'g1', openedAt: scene.at, stuckIndexes: [] }];
    scene.replica('r3', { presence: 'down', draining: true, planned: 'restart' });
    scene.replica('r2', { findings: [{ ...found('deadInstance'), instances }] });
    expect(scene.sweep(300_000)).toEqual([]);
    scene.replica('r3', {});
    expect(scene.sweep(89_000)).toEqual([]);
    expect(scene.sweep(1000)).toEqual(['alert.raised']);
  });

  it('waits after an outage, unless the outage cannot have caused it', () => {
    const scene = new Scene();
    scene.conclusive = false;
    scene.replica('r1', { presence: 'down' });
    scene.replica('r2', SILENT);
    scene.vitals('r3', { connected: false });
    scene.sweep();
    scene.sweep(60_000);
    expect(scene.subjects).toEqual(['replicaLost r2']);
    scene.conclusive = true;
    scene.sweep();
    expect(scene.subjects).toEqual(['replicaLost r1', 'replicaLost r2']);
  });

  it('is not ended by a coordinator whose clock is behind', () => {
    const scene = new Scene({ graphs: 8 });
    for (const name of names('g', 8)) scene.binding(name, 'r2', FAILED);
    scene.binding('g1', 'r3', FAILED);
    expect(scene.sweep(2000)).toHaveLength(2);
    expect(scene.sweep(-500)).toEqual([]);
  });

  it('is not reopened on an older heartbeat than the one that ended it', () => {
    const scene = new Scene();
    scene.vitals('r2', { lagMs: 10_000 });
    scene.sweep();
    scene.sweep(10_000);
    const lagging = { lagMs: 20_000, seenAt: scene.at };
    scene.vitals('r2', lagging);
    scene.sweep();
    scene.vitals('r2', {});
    expect(scene.sweep(1000)).toEqual(['alert.resolved']);
    scene.vitals('r2', lagging);
    expect(scene.sweep(100)).toEqual([]);
  });

  it('is not raised for the one late heartbeat of a process that was frozen', () => {
    const scene = new Scene();
    scene.vitals('r2', { lagMs: 30_000 });
    expect([...scene.sweep(30_000), ...scene.sweep(300)]).toEqual([]);
  });

  it('is remembered by its worst size, and by the time for which it was so', () => {
    const scene = new Scene({ graphs: 120 });
    const set = (count: number, change: object) =>
      names('g', count).forEach((name) => scene.binding(name, 'r2', change));
    set(120, FAILED);
    scene.sweep(2000);
    set(113, {});
    scene.sweep(REWORD_MS);
    expect(scene.open).toMatchObject([
      {
        summary: expect.stringContaining('7 graphs'),
        peak: { summary: expect.stringContaining('over 100') },
      },
    ]);
    set(120, {});
    scene.sweep();
    scene.sweep(150_000);
    set(7, FAILED);
    scene.sweep(2000);
    set(7, {});
    scene.sweep(22_000);
    const [alert] = scene.state.alerts.values();
    expect([alert.summary, lastedMs(alert, alert.resolvedAt!)]).toEqual([
      'Binding over 100 graphs fails on r2.',
      7000 + 24_000,
    ]);
  });

  it('of many graphs lasts until the last is cured', () => {
    const scene = new Scene({ graphs: 8 });
    for (const name of names('g', 8)) scene.binding(name, 'r2', FAILED);
    scene.sweep(2000);
    for (const name of names('g', 7)) scene.binding(name, 'r2', {});
    scene.sweep();
    expect(scene.open).toMatchObject([
      { action: 'retryReplica', summary: 'Binding 1 graph (DEFAULT/g8) fails on r2.' },
    ]);
  });

  it('loses its acknowledgement and its silence by an event each, and keeps them over a flap', () => {
    const scene = new Scene();
    const mute = (ms: number) => ({
      by: 'ann',
      at: scene.at,
      until: new Date(scene.now + ms).toISOString(),
    });
    scene.replica('r2', SILENT);
    scene.sweep();
    scene.put('alert', { ...scene.open[0]!, acknowledged: mute(10_000), silenced: mute(20_000) });
    flap(scene);
    scene.replica('r2', SILENT);
    scene.sweep();
    expect(scene.sweep(8000)).toEqual(['alert.unmuted']);
    expect(scene.open).toMatchObject([{ acknowledged: null, silenced: { by: 'ann' } }]);
    expect([...scene.sweep(10_000), ...scene.sweep(10_000)]).toEqual(['alert.unmuted']);
    expect(scene.open[0]?.silenced).toBeNull();
  });

  it('is kept once resolved, within an age and a count', () => {
    const scene = new Scene();
    scene.replica('r2', SILENT);
    scene.sweep();
    const [open] = scene.open;
    const ids = Array.from({ length: HISTORY_COUNT + 2 }, () => {
      const id = randomUUID();
      scene.now++;
      scene.put('alert', { ...open!, id, resolvedAt: scene.at });
      return id;
    });
    scene.decide((draft) => expireAlerts(draft, MONTH_MS));
    expect([...scene.state.alerts.keys()]).toEqual([open!.id, ...ids.slice(2)]);
    scene.now += MONTH_MS + 1;
    scene.decide((draft) => expireAlerts(draft, MONTH_MS));
    expect([...scene.state.alerts.values()]).toEqual([open]);
  });
});

it('a replica that was found by DNS is missed once it has had time to leave', () => {
  const scene = new Scene();
  scene.replica('r2', { ...SILENT, dnsName: 'all' });
  scene.sweep(29_000);
  expect(scene.subjects).toEqual([]);
  scene.sweep(1000);
  expect(scene.subjects).toEqual(['replicaLost r2']);
});

it('replicas that have just started get time to bind many graphs', () => {
  const scene = new Scene({ replicas: 3, graphs: 1000 });
  for (const id of names('r', 3)) scene.replica(id, { incarnation: 'new' });
  scene.sweep(190_000);
  expect(scene.subjects).toEqual([]);
  scene.sweep(10_000);
  expect(scene.subjects).toEqual(['noReadyReplica']);
});

it('a cluster that is forgotten and declared again is judged by its new graphs', () => {
  const scene = new Scene();
  scene.declare(2, 2);
  expect(scene.sweep(60_000)).toEqual([]);
  everywhere(scene, 'g2', { state: 'LOADING' });
  scene.sweep(10_000);
  expect(scene.subjects).toEqual(['noReadyReplica g2']);
});

it('a sweep of a healthy cluster looks at no binding', () => {
  const scene = new Scene({ replicas: 5, graphs: 100 });
  const bindingsOf = vi.spyOn(scene.state, 'bindingsOf');
  expect(scene.sweep(60_000)).toEqual([]);
  expect(bindingsOf).not.toHaveBeenCalled();
});
