import { once } from 'node:events';
import { connect } from 'node:net';
import { withDeadline } from '../../../runtime/pause.ts';
import type { Peer, ServerSettings } from '../../engine.ts';
import { Server } from './server.ts';

const CONNECT_MS = 3000;

/** A frozen or overloaded server still takes connections, and a dead one does not. */
async function takesConnections(url: string, signal: AbortSignal): Promise<boolean> {
  const { hostname, port, protocol } = new URL(url);
  const socket = connect(
    Number(port || (protocol === 'https:' ? 443 : 80)),
    hostname.replace(/^\[|]$/g, ''),
  );
  try {
    await withDeadline(CONNECT_MS, signal, (within) => once(socket, 'connect', { signal: within }));
    return true;
  } catch {
    signal.throwIfAborted();
    return false;
  } finally {
    socket.destroy();
  }
}

/** One server, and the others of its cluster: those that its settings name, and the coordinator's replicas. */
export class Peers {
  readonly self: Server;
  replicas: () => readonly Peer[] = () => [];
  readonly #settings: ServerSettings;
  #others = new Map<string, Server>();

  constructor(settings: ServerSettings) {
    this.#settings = settings;
    this.self = new Server(settings);
  }

  /** Asks every server that runs, whether or not it has an agent. It fails if one runs and does not answer. */
  async onEachRunning<T>(
    ask: (server: Server) => Promise<T>,
    signal: AbortSignal,
  ): Promise<{ answers: T[]; complete: boolean }> {
    const live = new Set(
      this.replicas().flatMap((peer) => (peer.live ? [new URL(peer.url).origin] : [])),
    );
    const answers = await Promise.all([
      ask(this.self).then((answer) => [answer]),
      ...[...this.#currentOthers()].map(async ([origin, server]) =>
        live.has(origin) || (await takesConnections(origin, signal)) ? [await ask(server)] : [],
      ),
    ]);
    return { answers: answers.flat(1), complete: answers.every(({ length }) => length > 0) };
  }

  #currentOthers(): Map<string, Server> {
    const { peers = [], credentials, url } = this.#settings;
    const others = new Map<string, Server>();
    for (const peer of [...peers, ...this.replicas()]) {
      const { origin } = new URL(peer.url);
      if (origin === new URL(url).origin || others.has(origin)) continue;
      const settings = { url: origin, dnsName: peer.dnsName ?? undefined, credentials };
      others.set(origin, this.#others.get(origin) ?? new Server(settings));
    }
    return (this.#others = others);
  }
}
