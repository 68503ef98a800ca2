import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { WebSocket } from 'ws';
import { readStatus } from '../../server/gremlin/response.ts';
import type { Status } from '../../server/gremlin/response.ts';
import { until } from './until.ts';

export const socketUrl = (url: string) => `${url.replace(/^http/, 'ws')}/gremlin`;

export interface Heard extends Status {
  data: Buffer;
}

/** A client that sends what no driver would, and shows every frame that it gets. */
export async function openSocket(url: string, headers = {}) {
  const socket = new WebSocket(socketUrl(url), { headers });
  const heard: Heard[] = [];
  const closed = new Promise<number>((resolve) => socket.on('close', resolve));
  socket.on('message', (data: Buffer, binary) =>
    heard.push({ ...readStatus({ data, binary })!, data }),
  );
  await once(socket, 'open');

  function send(op: string, args: Record<string, unknown>, id: string = randomUUID()) {
    const processor = args.session ? 'session' : '';
    socket.send(JSON.stringify({ requestId: id, op, processor, args }));
    return id;
  }
  /** The first answer to a request that is not a partial result. */
  const answer = (id: string | null) =>
    until(`${id} is answered`, () => heard.find((one) => one.id === id && one.code !== 206));
  const run = (gremlin: string, args: object = {}) => answer(send('eval', { gremlin, ...args }));

  return { socket, heard, closed, send, answer, run };
}
