// eslint-disable-next-line no-restricted-imports -- the client's entry for Node, which no browser loads
import { WebSocket } from 'ws';
import type { WatchOptions } from './watch.ts';

/** The watch's `connect` for Node. A browser's socket sends its cookie by itself. */
export function connectWith(token: string | undefined): WatchOptions['connect'] {
  const headers = token === undefined ? {} : { authorization: `Bearer ${token}` };
  return (url) => new WebSocket(url, { headers });
}
