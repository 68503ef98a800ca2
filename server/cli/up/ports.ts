import { createServer } from 'node:http';
import { listen, LOOPBACK_HOST } from '../../runtime/listen.ts';
import { pause } from '../../runtime/pause.ts';

/** The parts of an `up` that was killed hold their ports for at most this long. */
const ORPHAN_MS = 3500;

/** Checks that `port` is free, or finds one for 0. A part keeps its port when it is started again. */
export async function claimPort(port: number, patienceMs = ORPHAN_MS): Promise<number> {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    const server = createServer();
    try {
      const url = await listen(server, { port, host: LOOPBACK_HOST });
      await new Promise((resolve) => server.close(resolve));
      return Number(url.split(':').at(-1));
    } catch (error) {
      if (performance.now() >= deadline) throw error;
      await pause(100);
    }
  }
}

/** The port of `url` if that is free, and otherwise any. */
export function reclaimPort(url: string | undefined): Promise<number> {
  return claimPort(url ? Number(new URL(url).port) : 0, 0).catch(() => claimPort(0));
}
