import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import type { Socket } from 'node:net';

interface Link {
  /** The first bytes that the client sent. */
  head: string;
  sockets: Socket[];
  silent: boolean;
}

/** Picks connections by the first bytes that their client sent. */
type Match = (head: string) => boolean;

export const watchSockets: Match = (head) => head.startsWith('GET /api/v1/watch');
const all: Match = () => true;

/** A TCP proxy that breaks connections from outside the product. */
export async function startProxy(targetUrl: string, port = 0) {
  const links = new Set<Link>();
  const traps = new Map<string, () => void>();
  const barred = new Set<string>();
  let fault: { kind: 'refuse' | 'silence'; match: Match } | undefined;

  const server = createServer({ noDelay: true }, (client) => {
    const link: Link = { head: '', sockets: [client], silent: false };
    links.add(link);
    client.on('error', () => {}).on('close', () => links.delete(link));
    client.once('data', (first) => {
      link.head = first.toString('latin1');
      const kind = fault?.match(link.head) ? fault.kind : undefined;
      const isBarred = (data: Buffer) => [...barred].some((words) => data.includes(words));
      if (kind === 'refuse' || isBarred(first)) return void client.resetAndDestroy();
      if (kind === 'silence') return void (link.silent = true);
      const { port, hostname: host } = new URL(proxy.target);
      const upstream = connect({ port: Number(port), host, noDelay: true });
      link.sockets.push(upstream.on('error', () => {}));
      upstream.write(first);
      const spring = (data: Buffer) => {
        if (isBarred(data)) return link.sockets.forEach((socket) => socket.destroy());
        const words = [...traps.keys()].find((words) => data.includes(words));
        if (words === undefined) return;
        link.sockets.forEach((socket) => socket.destroy());
        traps.get(words)!();
        traps.delete(words);
      };
      for (const [from, to] of [link.sockets, link.sockets.toReversed()]) {
        from.on('data', spring);
        from.on('data', (data) => link.silent || to.write(data));
        from.on('close', () => link.silent || to.destroySoon());
      }
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const url = new URL(targetUrl);
  url.hostname = '127.0.0.1';
  url.port = String((server.address() as { port: number }).port);
  const matching = (match: Match) => [...links].filter((link) => match(link.head));

  const proxy = {
    /** The target's address, with the proxy's host and port. */
    url: url.href.replace(/\/$/, ''),
    /** Where new connections go. It may be changed. */
    target: targetUrl,
    /** Closes open connections. New ones work. */
    cut(match = all) {
      for (const link of matching(match)) link.sockets.forEach((socket) => socket.destroy());
    },
    /** Closes the next connection on which, after its first bytes, either side sends `words`, and resolves then. */
    cutAt: (words: string) => new Promise<void>((resolve) => traps.set(words, resolve)),
    /** Until `heal`, closes every connection on which either side sends `words`, which never arrive. */
    bar: (words: string) => void barred.add(words),
    /** Closes open connections, and new ones until `heal`. */
    refuse(match = all) {
      fault = { kind: 'refuse', match };
      proxy.cut(match);
    },
    /** Drops every byte and every close, for good on open connections, and on new ones until `heal`. */
    silence(match = all) {
      fault = { kind: 'silence', match };
      for (const link of matching(match)) link.silent = true;
    },
    heal() {
      fault = undefined;
      barred.clear();
    },
    async stop() {
      proxy.cut();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return proxy;
}

export type Proxy = Awaited<ReturnType<typeof startProxy>>;
