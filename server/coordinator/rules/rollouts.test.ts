import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { isMissed } from '../../contract/replica.ts';
import { ClusterState } from '../../contract/state/state.ts';
import type { Lease } from '../../store/leases.ts';
import { Draft } from '../draft.ts';
import { declareCluster } from './clusters.ts';
import { hearGateway, loseGateway } from './gateways.ts';
import { hearReplica, joinReplica, setDraining } from './replicas.ts';
import {
  expirePlans,
  forgetDeparted,
  leaveReplica,
  replicaCalled,
  usersOf,
  vacateReplica,
} from './rollouts.ts';

const worker = { provisions: false, coherentSchema: false, fencedDeletes: false };
const openOn = (id: string, open: number) =>
  ({ replicas: [{ id, open, sessions: 0 }] }) as Lease['traffic'];

function scene() {
  const leases: Record<string, Partial<Lease>> = {};
  const leaseOf = (_: string, id: string) => leases[id] as Lease | undefined;
  const draft = new Draft('c', new ClusterState(), { actor: 'test', now: 0, revision: 0, leaseOf });
  declareCluster(draft, { engine: 'any', settings: {}, replicas: [] });
  const join = (id: string, change: object = {}) =>
    joinReplica(draft, id, {
      ...{ url: `http://${id}:80`, gremlinUrl: null, dnsName: 'all', version: '1', bootId: 'one' },
      ...{ capabilities: worker, incarnation: randomUUID(), error: null, starting: false },
      ...change,
    });
  const get = (id = 'r') => draft.state.replicas.get(id)!;
  const down = { error: 'No answer.', bootId: null, capabilities: null };
  const steps = {
    up: () => join('r'),
    rebooted: () => join('r', { bootId: 'two' }),
    down: () => join('r', down),
    starting: () => join('r', { ...down, starting: true }),
    vacate: () => vacateReplica(draft, get()),
    drain: () => setDraining(draft, 'r', true),
    undrain: () => setDraining(draft, 'r', false),
    leave: () => leaveReplica(draft, 'r', get().incarnation!),
    beat: () => hearReplica(draft, 'r', get().incarnation!, []),
    overdue: () => expirePlans(draft, 0),
  };
  return { draft, leases, join, get, steps };
}

test('when one replica loses the shared storage, nothing that the others proved holds until their agents join again', () => {
  const { join, get, steps } = scene();
  const down = { error: 'No store.', bootId: null, capabilities: null };
  for (const step of [steps.up, steps.up]) step();
  const { incarnation } = get();
  join('other', down);
  expect(get()).toMatchObject({ presence: 'live', incarnation });
  join('other', { ...down, storageLost: true });
  expect(get()).toMatchObject({ presence: 'silent', incarnation: null, predecessor: null });
  expect(get('other').presence).toBe('down');
  join('r', { incarnation });
  expect(get()).toMatchObject({ presence: 'live', incarnation, predecessor: null, error: null });
});

test.each([
  ['starting', 'down start'],
  ['starting starting up', 'live'],
  ['starting down', 'down missed'],
  ['starting overdue starting', 'down missed'],
  ['up down starting', 'down missed'],
  ['up vacate up', 'live drained restart'],
  ['up vacate overdue', 'live drained restart'],
  ['up vacate down up', 'live drained restart'],
  ['up vacate down rebooted', 'live'],
  ['up vacate leave starting rebooted', 'live'],
  ['up vacate down overdue', 'down missed'],
  ['up vacate undrain down', 'down missed'],
  ['up vacate drain down rebooted', 'live drained'],
  ['up drain vacate down overdue rebooted', 'live drained'],
  ['up drain leave overdue', 'silent drained'],
  ['up leave beat', 'silent handover'],
  ['up leave starting', 'down start'],
  ['up leave overdue', 'silent missed'],
  ['up down leave', 'down missed'],
])('after "%s" a replica is %s', (story, outcome) => {
  const { steps, get } = scene();
  for (const step of story.split(' ')) steps[step as keyof typeof steps]();
  const { presence, draining, planned } = get();
  const words = [presence, draining && 'drained', planned, isMissed(get()) && 'missed'];
  expect(words.filter(Boolean).join(' ')).toBe(outcome);
});

test("a new agent's predecessor counts only beside the same run of the server", () => {
  const { steps, get } = scene();
  steps.up();
  const { incarnation } = get();
  steps.leave();
  steps.up();
  expect(get().predecessor).toBe(incarnation);
  steps.rebooted();
  expect(get().predecessor).toBeNull();
});

test('a replica is called by its id or address, and never by a guess', () => {
  const { draft, join } = scene();
  join('a', { url: 'http://10.0.0.1:80' });
  join('b', { url: 'http://10.0.0.2:8081' });
  join('c', { url: 'http://10.0.0.2:8082' });
  join('d', { url: 'https://graph-0.graphs.svc:8182' });
  join('e', { url: 'http://[fd00::5]:8182' });
  join('gone', { url: 'http://10.0.0.1:80', error: 'No answer.' });
  const names = ['gone', '10.0.0.1', '10.0.0.1:80', '10.0.0.2:8082', 'Graph-0', 'fd00::5'];
  expect(names.map((name) => replicaCalled(draft.state, name).id).join()).toBe('gone,a,a,c,d,e');
  expect(() => replicaCalled(draft.state, '10.0.0.2')).toThrow('is the address of b, c');
  expect(() => replicaCalled(draft.state, '10')).toThrow('There is no replica');
});

test('a drain waits for each live gateway to hear of it and to finish', () => {
  const { draft, leases, steps } = scene();
  steps.up();
  for (const id of ['deaf', 'busy', 'idle', 'lost']) hearGateway(draft, id, 'http://g:1');
  loseGateway(draft, draft.state.gateways.get('lost')!);
  leases.deaf = { revision: 6, traffic: null };
  leases.busy = { revision: 7, traffic: openOn('r', 2) };
  leases.idle = { revision: 7, traffic: openOn('other', 1) };
  expect(usersOf(draft, 'r', 7)).toEqual([
    'the gateway deaf has not heard of the drain',
    'the gateway busy has 2 open on it',
  ]);
});

test('a lookup forgets only what has left its name, has no agent and is unused', () => {
  const { draft, leases, join, get } = scene();
  const kept = ['busy', 'elsewhere', 'listed', 'master', 'serving', 'sidecar'];
  for (const id of [...kept, 'drained', 'crashed']) {
    const dnsName = id === 'elsewhere' ? 'other' : 'all';
    join(id, { dnsName, capabilities: { ...worker, provisions: id === 'master' } });
    if (id !== 'crashed') vacateReplica(draft, get(id));
    if (id !== 'serving') join(id, { dnsName, error: 'No answer.', capabilities: null });
  }
  join('stillborn', { error: 'No answer.', capabilities: null, starting: true });
  hearGateway(draft, 'g', 'http://g:1');
  leases.g = { revision: 0, traffic: openOn('busy', 1) };
  leases.sidecar = { expiresAt: draft.after(1000) };
  forgetDeparted(draft, { dnsName: 'all', replicas: ['listed'] });
  expect(draft.state.replicaList().map(({ id }) => id)).toEqual(kept);
});
