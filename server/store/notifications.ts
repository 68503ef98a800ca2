import type pg from 'pg';
import { backoffMs } from '../runtime/backoff.ts';
import { pause } from '../runtime/pause.ts';
import { Hosts } from '../runtime/postgres/hosts.ts';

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
  const hosts = new Hosts(url, {
    application_name: 'graphwarden-listen',
    connectionTimeoutMillis: PROBE_MS,
    query_timeout: PROBE_MS,
  });
  let failures = 1;
  async function listen(client: pg.Client): Promise<void> {
    const broken = new AbortController();
    client.on('error', () => broken.abort());
    client.on('notification', ({ payload }) => onNotify(payload ?? ''));
    // Listening again changes nothing, and shows a connection that has gone silent.
    while (!broken.signal.aborted) {
      await client.query(`LISTEN ${client.escapeIdentifier(channel)}`);
      failures = 1;
      await pause(PROBE_MS, broken.signal);
    }
  }
  for (; !signal.aborted; failures++) {
    await hosts.withClient(listen, signal).catch(() => undefined);
    await pause(backoffMs(RECONNECT, failures), signal);
  }
}
