import pg from 'pg';
import { backoffMs } from '../runtime/backoff.ts';
import { pause } from '../runtime/pause.ts';

const RECONNECT = { firstMs: 200, maxMs: 5000 };
const PROBE_MS = 5000;

/**
 * Calls `onNotify` for notifications on `channel` until `signal` aborts. Some are lost while it
 * reconnects, and the embedded database sends none, so they may only shorten a reader's wait.
 */
export async function listenFor(
  url: string,
  channel: string,
  onNotify: (payload: string) => void,
  signal: AbortSignal,
): Promise<void> {
  for (let failures = 1; !signal.aborted; failures++) {
    const client = new pg.Client({
      connectionString: url,
      application_name: 'graphwarden-listen',
      connectionTimeoutMillis: PROBE_MS,
      query_timeout: PROBE_MS,
    });
    const broken = new AbortController();
    const stop = (): void => broken.abort();
    signal.addEventListener('abort', stop);
    client.on('error', stop).on('notification', ({ payload }) => onNotify(payload ?? ''));
    try {
      await client.connect();
      // Listening again changes nothing, and shows a connection that has gone silent.
      while (!broken.signal.aborted) {
        await client.query(`LISTEN ${client.escapeIdentifier(channel)}`);
        failures = 1;
        await pause(PROBE_MS, broken.signal);
      }
    } catch {
      stop();
    }
    signal.removeEventListener('abort', stop);
    client.connection.stream.destroy();
    await pause(backoffMs(RECONNECT, failures), signal);
  }
}
