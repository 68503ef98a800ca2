import fc from 'fast-check';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { ClusterState } from '../contract/state/state.ts';
import { Mirror } from './mirror.ts';
import { Watch } from './watch.ts';

const seeded = { seed: Number(process.env.SEED ?? 1), numRuns: 1000 };

beforeAll(() => void vi.useFakeTimers());
afterAll(() => void vi.useRealTimers());

const at = (revision: number) => ({ revision, id: `id-${revision}` });

/** Ten events on four replicas, each of which changes the state. */
const HISTORY = Array.from({ length: 10 }, (_, place) => ({
  ...at(place + 1),
  kind: 'replica',
  deleted: place === 6,
  value: { id: `r${place % 4}`, version: String(place) },
}));

function stateAt(revision: number) {
  const state = new ClusterState();
  for (const event of HISTORY.slice(0, revision)) state.apply(event as any);
  return [...state.snapshot()];
}

const eventsOf = (after: number, to: number) => ({
  type: 'events',
  position: at(to),
  events: HISTORY.slice(after, to),
});
const snapshotAt = (revision: number) =>
  stateAt(revision).map((change, place, all) => ({
    type: 'snapshot',
    position: at(revision),
    changes: [change],
    done: place === all.length - 1,
  }));
const heartbeatAt = (revision: number) => ({ type: 'heartbeat', position: at(revision) });

const STREAM = [...snapshotAt(3), heartbeatAt(3), eventsOf(3, 5), eventsOf(5, 8), heartbeatAt(8)];

function pathsIn(value: unknown, path: string[] = []): string[][] {
  if (typeof value !== 'object' || value === null) return [path];
  const below = Object.entries(value).filter(([key]) => key !== 'version');
  return [path, ...below.flatMap(([key, item]) => pathsIn(item, [...path, key]))];
}
const typeOf = (value: unknown) =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;

/** The text of a message with one field missing or of another type, or cut short. */
function damaged(message: object) {
  const text = JSON.stringify(message);
  const retyped = fc.constantFrom(...pathsIn(message)).chain((path) => {
    const holder = (root: any) => ['root', ...path].slice(0, -1).reduce((o, key) => o[key], root);
    const key = path.at(-1) ?? 'root';
    return fc
      .constantFrom(undefined, null, 7, 'text', true, [], {})
      .filter((other) => typeOf(other) !== typeOf(holder({ root: message })[key]))
      .map((other) => {
        const copy = { root: JSON.parse(text) };
        holder(copy)[key] = other;
        return JSON.stringify(copy.root) ?? '';
      });
  });
  const cut = fc.nat(text.length - 1).map((length) => text.slice(0, length));
  return fc.oneof({ arbitrary: retyped, weight: 5 }, { arbitrary: cut, weight: 1 });
}

/** A mirror whose sockets the test feeds. After each message its state must be that of its position. */
function startMirror() {
  const sockets: { url: URL; closed: boolean; hear?: (event: object) => void }[] = [];
  const stop = new AbortController();
  const connect = (url: string) => {
    const socket: (typeof sockets)[number] = { url: new URL(url), closed: false };
    sockets.push(socket);
    return {
      addEventListener: (type: string, hear: any) => type === 'message' && (socket.hear = hear),
      close: () => (socket.closed = true),
    };
  };
  const mirror = new Mirror({ urls: ['http://one'], cluster: 'local', connect }, stop.signal);
  const state = () => [...mirror.state.snapshot()];
  function send(...messages: (object | string)[]) {
    for (const message of messages) {
      const before = state();
      sockets.at(-1)!.hear!({
        data: typeof message === 'string' ? message : JSON.stringify(message),
      });
      const { position } = mirror.health;
      expect(state()).toEqual(position ? stateAt(position.revision) : before);
    }
  }
  /** It has hung up, calls again, and is right after what a coordinator would answer. */
  async function expectRecovery() {
    expect(sockets.map(({ closed }) => closed)).toEqual([true]);
    await vi.advanceTimersByTimeAsync(200);
    expect([sockets.length, mirror.health.connected]).toEqual([2, false]);
    const after = sockets[1].url.searchParams.get('after');
    send(...(after === null ? snapshotAt(10) : [eventsOf(Number(after), 10)]));
    expect([mirror.health.connected, state()]).toEqual([true, stateAt(10)]);
    stop.abort();
  }
  return { mirror, send, expectRecovery, stop };
}

test('a damaged message changes nothing, and leads to a reconnect that mends all', async () => {
  const cases = fc
    .nat(STREAM.length - 1)
    .chain((place) => fc.tuple(fc.constant(place), damaged(STREAM[place])));
  await fc.assert(
    fc.asyncProperty(cases, async ([place, bad]) => {
      const { send, expectRecovery } = startMirror();
      send(...STREAM.slice(0, place), bad, ...STREAM.slice(place + 1));
      await expectRecovery();
    }),
    seeded,
  );
});

test.each([
  ['a heartbeat before any state', [heartbeatAt(3)]],
  ['a heartbeat within a snapshot', [STREAM[0], heartbeatAt(3)]],
  ['a heartbeat that goes back', [...STREAM, heartbeatAt(5)]],
  ['events before any state', [eventsOf(3, 5)]],
  ['events within a snapshot', [...STREAM, snapshotAt(10)[0], eventsOf(8, 9)]],
  ['events that are repeated', [...STREAM, eventsOf(5, 9)]],
  ['events beyond their position', [...STREAM, { ...eventsOf(8, 10), position: at(9) }]],
  [
    'events out of order',
    [...snapshotAt(3), { ...eventsOf(3, 10), events: HISTORY.slice(3).reverse() }],
  ],
  ['parts of two snapshots', [STREAM[0], snapshotAt(10).at(-1)!]],
])('%s: the watch reconnects', async (_, messages) => {
  const { send, expectRecovery } = startMirror();
  send(...messages);
  await expectRecovery();
});

test("a newer coordinator's types, kinds and fields are passed over", () => {
  const { mirror, send, stop } = startMirror();
  const event = { ...at(11), kind: 'future', deleted: false, value: {} };
  send(...STREAM, { type: 'future' }, { ...eventsOf(8, 10), more: 1 });
  send({ type: 'events', position: at(11), events: [event] });
  expect(mirror.health).toEqual({ connected: true, position: at(11), reconnects: 0 });
  stop.abort();
});

test('an owner that wants no snapshot gets the events after it, on the same connection', () => {
  const socket = Object.assign(new EventTarget(), { close: vi.fn() });
  const onEvents = vi.fn();
  const stop = new AbortController();
  new Watch({ urls: ['http://coordinator'], connect: () => socket as any, onEvents }, stop.signal);
  for (const message of STREAM)
    socket.dispatchEvent(Object.assign(new Event('message'), { data: JSON.stringify(message) }));
  expect(onEvents.mock.calls.flat(2)).toEqual(HISTORY.slice(3, 8));
  expect(socket.close).not.toHaveBeenCalled();
  stop.abort();
});
