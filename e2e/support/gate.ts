import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import type { AddressInfo, Socket } from 'node:net';

export interface HeldRequest {
  /** Passes it on, even if its sender is dead, and waits for the answer. The sender does not get that yet. */
  deliver(): Promise<void>;
  /** Passes on what was answered, if anything, and lets the connection be. */
  release(): void;
}

/** A TCP proxy that stops one request on its way, so that a test can act at an exact step. */
export async function startGate(targetUrl: string) {
  const sockets = new Set<Socket>();
  let wanted: { marks: string[]; found(request: HeldRequest): void } | undefined;
  /** The marks of the request that is held. */
  let barred: string[] | undefined;

  const server = createServer({ noDelay: true }, (client) => {
    const port = Number(new URL(targetUrl).port);
    const upstream = connect({ port, host: '127.0.0.1', noDelay: true });
    let held: { request: Buffer[]; answer: Buffer[] } | undefined;
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => sockets.delete(socket));
    }
    client.on('close', () => held || upstream.destroySoon());
    upstream.on('close', () => client.destroySoon());
    upstream.on('data', (data) => (held ? held.answer.push(data) : client.write(data)));
    client.on('data', (data) => {
      if (held) return held.request.push(data);
      // A sender that has timed out tries again, and that must not overtake the request that is held.
      if (barred?.every((mark) => data.includes(mark))) return client.destroy();
      if (!wanted?.marks.every((mark) => data.includes(mark))) return upstream.write(data);
      barred = wanted.marks;
      const { request, answer } = (held = { request: [data], answer: [] as Buffer[] });
      wanted.found({
        async deliver() {
          upstream.write(Buffer.concat(request));
          await once(upstream, 'data');
        },
        release() {
          held = barred = undefined;
          if (answer.length && !client.destroyed) client.write(Buffer.concat(answer));
          else [client, upstream].forEach((socket) => socket.destroy());
        },
      });
      wanted = undefined;
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = new URL(targetUrl);
  url.port = String((server.address() as AddressInfo).port);

  return {
    url: url.href,
    /** Stops the next request that holds all of `marks`, and cuts off any other until that is released. */
    hold(...marks: string[]) {
      barred = undefined;
      return new Promise<HeldRequest>((found) => (wanted = { marks, found }));
    },
    async stop() {
      sockets.forEach((socket) => socket.destroy());
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
