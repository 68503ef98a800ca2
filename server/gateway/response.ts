import type { OutgoingHttpHeaders } from 'node:http';

/** What the gateway uses of Node's `ServerResponse`, for which the lane has a lighter stand-in. */
export interface Response {
  /** The caller has gone, or was cut off. */
  readonly destroyed: boolean;
  readonly headersSent: boolean;
  readonly writableEnded: boolean;
  readonly statusCode: number;
  shouldKeepAlive: boolean;
  /** A list has names and values in turn. Names are in lower case. It throws for what no header may hold. */
  writeHead(status: number, headers: string[] | OutgoingHttpHeaders): unknown;
  write(chunk: Buffer): boolean;
  end(chunk?: Buffer): unknown;
  end(bytes: string, encoding: 'latin1'): unknown;
  destroy(): unknown;
  /** `close` follows the end of the answer or of the connection. */
  on(event: 'close', listener: () => void): unknown;
  off(event: 'close', listener: () => void): unknown;
  once(event: 'drain', listener: () => void): unknown;
}
