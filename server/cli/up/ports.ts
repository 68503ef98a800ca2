import { createServer } from 'node:http';
import { listen, LOOPBACK_HOST } from '../../runtime/listen.ts';
import { pause } from '../../runtime/pause.ts';

/** The parts of an `up` that was killed hold their ports for at most this long. */
const ORPHAN_MS = 3500;

async function tryPort(port: number, host: string, patienceMs: number): Promise<number> {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    const server = createServer();
    try {
      const url = await listen(server, { port, host });
      await new Promise((resolve) => server.close(resolve));
      return Number(url.split(':').at(-1));
    } catch (error) {
      if (performance.now() >= deadline) throw error;
      await pause(100);
    }
  }
}

/** Hands out ports to parts that have yet to listen on them, and none twice. */
export class Ports {
  readonly #given: Set<number>;

  constructor(fixed: number[]) {
    this.#given = new Set(fixed);
  }

  /** Checks that `port` is free, or finds one for 0. */
  async claim(port: number, host: string): Promise<number> {
    if (port) return tryPort(port, host, ORPHAN_MS);
    for (;;) {
      const found = await tryPort(0, host, 0);
      if (this.#take(found)) return found;
    }
  }

  /** On loopback, the port of `url` if that is free, and otherwise any. */
  reclaim(url: string | undefined): Promise<number> {
    const port = url ? Number(new URL(url).port) : 0;
    const any = (): Promise<number> => this.claim(0, LOOPBACK_HOST);
    return port && this.#take(port) ? tryPort(port, LOOPBACK_HOST, 0).catch(any) : any();
  }

  #take(port: number): boolean {
    const free = !this.#given.has(port);
    this.#given.add(port);
    return free;
  }
}
