import { expect, test } from 'vitest';
import { janusgraphProtocol } from '../../engines/janusgraph/protocol.ts';
import { Dispatcher } from './dispatcher.ts';

/** A session on a server that takes every script, at a gateway that has lost the coordinators. */
function startSession() {
  const sent: string[] = [];
  const context = {
    mirror: {
      health: { connected: false },
      state: {
        replicas: new Map(),
        graphNamed: ({ name }: any) => (name === 'people' ? { phase: 'published' } : undefined),
      },
    },
    router: { isAssured: true },
    holds: { hold: async () => undefined },
    requests: {
      guard() {},
      seats: { has: () => true, use: (_open: any, _replica: any, send: any) => send() },
    },
  };
  const link = {
    upstream: { replica: 'a', count() {} },
    lastCalls: new Map(),
    countSession() {},
    async send({ id }: any) {
      sent.push(id);
      return { ending: 'answered', status: { code: 200 } };
    },
  };
  const dispatcher = new Dispatcher({ context, socket: janusgraphProtocol.socket } as any);
  dispatcher.sessions.begin('s', link as any, dispatcher.sessions.memoryOf('s'));
  function run(script: string) {
    const request = {
      id: script,
      op: 'eval',
      session: 's',
      format: { encoding: 'graphson' },
      script,
      aliases: new Map(),
      bindings: new Map(),
    };
    return dispatcher.serve({ request, client: {}, enforceDeadline() {} } as any);
  }
  return { run, sent };
}

test("a session's commit of a schema is still an operation when it is tried again", async () => {
  const { run, sent } = startSession();
  const define = "m = people.openManagement(); m.makePropertyKey('a').make()";
  await run(define);
  await expect(run('m.commit()')).rejects.toThrow('No coordinator can be reached');
  await expect(run('m.commit()')).rejects.toThrow('No coordinator can be reached');
  expect(sent).toEqual([define]);
});
