import { readFileSync } from 'node:fs';
import type { RequestListener, ServerOptions } from 'node:http';
import { createServer } from 'node:https';
import type { Server } from 'node:https';
import { createSecureContext } from 'node:tls';
import { messageOf, UsageError } from './errors.ts';
import { createLog } from './log.ts';

/** The paths of two PEM files. */
export interface TlsFiles {
  cert: string;
  key: string;
}

type Pair = Record<keyof TlsFiles, string>;

const REREAD_MS = 2000;
const HANDSHAKE_MS = 10_000;

const read = (files: TlsFiles): Pair => ({
  cert: readFileSync(files.cert, 'utf8'),
  key: readFileSync(files.key, 'utf8'),
});

function checked(pair: Pair): Pair {
  // Node takes an empty file for none, and would then fail each handshake.
  if (!pair.cert || !pair.key) throw new Error('a file is empty');
  createSecureContext(pair);
  return pair;
}

/** A server that takes up a renewed certificate by itself, and keeps the old one while the files are unusable. */
export function createTlsServer(
  files: TlsFiles,
  options: ServerOptions,
  handle: RequestListener,
): Server {
  const unusable = (error: unknown): string =>
    `Cannot use the certificate ${files.cert} with the key ${files.key}: ${messageOf(error)}`;
  let pair: Pair;
  try {
    pair = checked(read(files));
  } catch (error) {
    throw new UsageError(unusable(error));
  }
  const server = createServer({ ...options, ...pair, handshakeTimeout: HANDSHAKE_MS }, handle);

  let failing = false;
  const rereading = setInterval(() => {
    try {
      const now = read(files);
      if (now.cert !== pair.cert || now.key !== pair.key)
        server.setSecureContext((pair = checked(now)));
      failing = false;
    } catch (error) {
      if (!failing) createLog('tls').warn(`${unusable(error)}. The last good pair stays in use.`);
      failing = true;
    }
  }, REREAD_MS).unref();
  return server.on('close', () => clearInterval(rereading));
}
