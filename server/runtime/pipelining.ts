import type { RequestListener } from 'node:http';
import type { Socket } from 'node:net';

/** A connection with more requests behind the one that is being answered is cut. */
export const MOST_PIPELINED = 128;

/**
 * Begins a pipelined request only when those before it are answered. Node never closes a response that was
 * still in line when its connection ended, so whatever a handler had counted or held for it would stay for ever.
 */
export function oneAtATime(handle: RequestListener): RequestListener {
  const lines = new WeakMap<Socket, number>();
  return (request, response) => {
    if (response.socket) return handle(request, response);
    const { socket } = request;
    const count = (change: number): number => {
      const length = (lines.get(socket) ?? 0) + change;
      lines.set(socket, length);
      return length;
    };
    if (count(1) > MOST_PIPELINED) return void socket.destroy();
    response.once('socket', () => {
      count(-1);
      // Node is still handing the socket over, and would finish an answer that ended now twice.
      process.nextTick(() => socket.destroyed || handle(request, response));
    });
  };
}
