// Looks into a running part through Node's inspector, so that the product needs no switch for it.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import WebSocket from 'ws';
import type { Part } from '../e2e/support/part.ts';

/** The environment of a part that may be inspected. */
export const INSPECTABLE = { NODE_OPTIONS: '--inspect=127.0.0.1:0' };

export async function inspect<T>(
  part: Part,
  look: (ask: (method: string, params?: object) => Promise<any>) => Promise<T>,
) {
  const socket = new WebSocket(part.output.match(/(?<=Debugger listening on )\S+/g)!.at(-1)!);
  const next = (event: string) => once(socket, event, { signal: AbortSignal.timeout(60_000) });
  let id = 0;
  try {
    await next('open');
    return await look(async (method, params) => {
      socket.send(JSON.stringify({ id: ++id, method, params }));
      const { result, error } = JSON.parse(String((await next('message'))[0]));
      if (error) throw new Error(`${method}: ${error.message}`);
      return result;
    });
  } finally {
    socket.terminate();
  }
}

/** Bytes and counts. `live` is the heap and the buffers that survive a full collection. */
export const holdingsOf = (part: Part) =>
  inspect(part, async (ask) => {
    const usage = async (): Promise<NodeJS.MemoryUsage> =>
      (await ask('Runtime.evaluate', { expression: 'process.memoryUsage()', returnByValue: true }))
        .result.value;
    const { rss } = await usage();
    await ask('HeapProfiler.collectGarbage');
    const { heapUsed, external } = await usage();
    const descriptors = readdirSync(`/proc/${part.pid}/fd`).length;
    return { resident: rss, live: heapUsed + external, descriptors };
  });
