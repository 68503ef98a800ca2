import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Session } from './session.ts';

test('a server that goes down is reported while a heartbeat is still unanswered', async () => {
  const api = {
    joinReplica: vi.fn().mockResolvedValue({}),
    renewReplica: vi.fn(() => new Promise(() => {})),
  };
  const mirror = {
    state: { cluster: { engine: 'builtin' }, replicas: new Map() },
    health: { connected: true, position: null, reconnects: 0 },
  };
  const session = new Session({
    ...{ cluster: 'local', engine: 'builtin', id: 'a', url: 'http://a', gremlinUrl: null },
    ...{ api, mirror, log: pino({ enabled: false }), onJoined() {} },
  } as any);
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  session.observe({ id: 'up', error: null, info: {} } as any);
  void session.run(stop.signal);
  await expect.poll(() => api.renewReplica).toHaveBeenCalled();

  session.observe({ id: 'down', error: 'refused' } as any);
  await expect.poll(() => session.reportedDown).toBe(true);
  expect(api.joinReplica.mock.lastCall![0].body).toMatchObject({ incarnation: 'down' });
  expect(session.trouble).toBeUndefined();
});
