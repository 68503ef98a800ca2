import type { Socket } from 'node:net';

/** A body that is sent as it comes. Its length is infinite when it is not known. */
export interface Upload {
  chunks: AsyncIterable<Buffer>;
  length: number;
}

export interface Call {
  method: string;
  path: string;
  /** Names and values in turn, without Host and those that frame the body. */
  headers: string[];
  body?: Buffer | Upload | undefined;
  /** How long the replica may be silent before its answer, and within it. */
  headersTimeout?: number;
  bodyTimeout?: number;
}

export interface Failure {
  /** `unsent` proves that nothing ran. `broken` and `silent` (a timeout) leave it unknown. */
  ending: 'unsent' | 'broken' | 'silent';
  reason: string;
}

/** Up to this size, copying a body into the head's text costs less than writing it apart. */
export const JOINED_BYTES = 4096;

const NOT_IN_PATH = /[^!-\xff]/;
export const NOT_IN_HEADER = /[^\t -~\x80-\xff]/;

export function takesBody(method: string): boolean {
  return method === 'POST' || method === 'PUT' || method === 'PATCH';
}

/** Undefined for a call with a character that could end a line or a word of the head. */
export function headOf({ method, path, headers, body }: Call, host: string): string | undefined {
  if (NOT_IN_PATH.test(path)) return undefined;
  let head = `${method} ${path} HTTP/1.1\r\nhost: ${host}\r\nconnection: keep-alive\r\n`;
  for (let at = 0; at < headers.length; at += 2) {
    const value = headers[at + 1] ?? '';
    if (NOT_IN_HEADER.test(value)) return undefined;
    head += `${headers[at]}: ${value}\r\n`;
  }
  const length = body?.length ?? 0;
  if (length === Infinity) return `${head}transfer-encoding: chunked\r\n\r\n`;
  return length > 0 || takesBody(method)
    ? `${head}content-length: ${length}\r\n\r\n`
    : `${head}\r\n`;
}

export function writeWhole(socket: Socket, head: string, body: Buffer | undefined): void {
  if (!body || body.length <= JOINED_BYTES) {
    socket.write(body ? head + body.toString('latin1') : head, 'latin1');
    return;
  }
  socket.cork();
  socket.write(head, 'latin1');
  socket.write(body);
  socket.uncork();
}

/** Takes each chunk when the last has left, and stops when the socket closes. */
export async function writeUpload(
  socket: Socket,
  head: string,
  { chunks, length }: Upload,
  onProgress: () => void,
): Promise<void> {
  const chunked = length === Infinity;
  socket.write(head, 'latin1');
  for await (const chunk of chunks) {
    if (socket.destroyed) return;
    // An empty chunk would end the body.
    if (chunk.length === 0) continue;
    await new Promise((written) => {
      socket.cork();
      if (chunked) socket.write(`${chunk.length.toString(16)}\r\n`);
      socket.write(chunk, written);
      if (chunked) socket.write('\r\n');
      socket.uncork();
    });
    onProgress();
  }
  if (chunked && !socket.destroyed) socket.write('0\r\n\r\n');
}
