import type { IncomingHttpHeaders } from 'node:http';
import { bounds } from '../bounds.ts';

/** A whole request that every HTTP parser reads alike. */
export interface PlainRequest {
  method: string;
  url: string;
  headers: Readonly<IncomingHttpHeaders>;
  /** Undefined when it is empty. */
  body: Buffer | undefined;
}

const HEAD_BYTES = 8192;
const FIRST_LINE = /^(GET|POST|PUT|DELETE) (\/[!"$-~]*) HTTP\/1\.1\r\n/;
const HEADER = /^[a-z][a-z\d-]*:[ -~]*$/i;
const LENGTH = /^(0|[1-9]\d{0,8})$/;
/** Node acts on these, or gives them in another form. */
const NOT_PLAIN = new Set([
  'expect',
  'proxy-connection',
  'set-cookie',
  'transfer-encoding',
  'upgrade',
]);

function headersIn(lines: string): IncomingHttpHeaders | undefined {
  const headers: IncomingHttpHeaders = {};
  for (const line of lines.split('\r\n')) {
    if (!HEADER.test(line)) return undefined;
    const colon = line.indexOf(':');
    const name = line.slice(0, colon).toLowerCase();
    if (name in headers || NOT_PLAIN.has(name)) return undefined;
    headers[name] = line.slice(colon + 1).trim();
  }
  const { host, connection = 'keep-alive', 'content-length': length = '0' } = headers;
  const small = LENGTH.test(length) && Number(length) <= bounds.smallBodyBytes;
  return host && small && connection.toLowerCase() === 'keep-alive' ? headers : undefined;
}

/** Reads one connection's plain requests. It judges no other: those are for Node's parser to take or refuse. */
export class PlainReader {
  /** A client mostly repeats its headers. */
  #lines = '';
  #headers: IncomingHttpHeaders | undefined;

  /** `bytes` must hold one request and nothing more. It is `partial` while its body is short. */
  read(bytes: Buffer): PlainRequest | 'partial' | undefined {
    const text = bytes.toString('latin1', 0, HEAD_BYTES);
    const [first, method, url] = FIRST_LINE.exec(text) ?? [];
    const end = text.indexOf('\r\n\r\n');
    if (!first || !method || !url || end < first.length) return undefined;
    const lines = text.slice(first.length, end);
    if (lines !== this.#lines) {
      this.#lines = lines;
      this.#headers = headersIn(lines);
    }
    const headers = this.#headers;
    if (!headers) return undefined;
    const length = Number(headers['content-length'] ?? 0);
    const missing = end + 4 + length - bytes.length;
    if (missing !== 0) return missing > 0 ? 'partial' : undefined;
    return { method, url, headers, body: length > 0 ? bytes.subarray(end + 4) : undefined };
  }
}
