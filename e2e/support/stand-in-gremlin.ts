import { once } from 'node:events';
import { createServer } from 'node:http';
import type { IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';
import type { WebSocket } from 'ws';
import { janusgraphProtocol } from '../../server/engines/janusgraph/protocol.ts';

export interface Arrival {
  replica: string;
  script: string;
  /** With the `user`, if this is the request that drew the challenge. */
  args: any;
  socket: WebSocket | undefined;
  /** The message of a success names the replica. Resolves when the answer has been written. */
  answer(code?: number, more?: { message?: string; data?: unknown }): Promise<void>;
}

/**
 * A Gremlin server that runs nothing, and so can be made to wait or misbehave on cue. It answers a script
 * at once unless that starts with `wait`. With `signIn` it challenges each connection, and takes any user
 * but `wrong`.
 */
export async function startStandInGremlin(
  replica: string,
  arrivals: Arrival[],
  { signIn = false } = {},
) {
  function arrive(args: any, socket: WebSocket | undefined, answer: Arrival['answer']) {
    arrivals.push({ replica, script: args.gremlin, args, socket, answer });
    if (!args.gremlin.startsWith('wait')) void answer();
  }

  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.end();
    arrive(JSON.parse(await text(request)), undefined, async (code = 200) => {
      response.writeHead(code).end(JSON.stringify({ message: replica }));
    });
  });
  const verifyClient = ({ req }: { req: IncomingMessage }) => !req.headers['x-unwelcome'];
  const sockets = new WebSocketServer({ server, verifyClient }).on('connection', (socket) => {
    let known = !signIn;
    let challenged: any;
    socket.on('message', (frame) => {
      const request = JSON.parse(String(frame));
      const user =
        request.op === 'authentication' ? atob(request.args.sasl).split('\0')[1] : undefined;
      const { requestId, op, args } = user ? challenged : request;
      const answer: Arrival['answer'] = (code = 200, { message = replica, data = null } = {}) =>
        new Promise((resolve) => {
          const response = { requestId, status: { message, code }, result: { data } };
          socket.send(JSON.stringify(response), () => resolve());
        });
      known ||= user !== undefined && user !== 'wrong';
      if (!known) {
        challenged = request;
        return void answer(user ? 401 : 407);
      }
      // These are the gateway's own.
      if (op === 'close' || args.gremlin === janusgraphProtocol.socket!.endSession)
        return void answer(204);
      arrive({ ...args, gremlin: op === 'eval' ? args.gremlin : op, user }, socket, answer);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    sockets: sockets.clients,
    async stop() {
      for (const socket of sockets.clients) socket.terminate();
      await new Promise((resolve) => server.close(resolve).closeAllConnections());
    },
  };
}
