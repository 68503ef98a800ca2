import { HTTPParser } from 'http-parser-js';
import type { OnHeadersCompleteParser } from 'http-parser-js';

// Its default would drop the top bit of a header's bytes.
HTTPParser.encoding = 'latin1';

const SKIP_BODY = 1;
const LENGTH = /^\d{1,15}$/;

/** With two fields that the library's types leave out. */
type Parser = InstanceType<typeof HTTPParser> & { offset: number; body_bytes: number | null };

export interface Head {
  status: number;
  /** Names, in lower case, and values in turn. */
  headers: string[];
  /** The values of these two headers, which speak of the connection. */
  connection: string | undefined;
  keepAlive: string | undefined;
}

/** What one read from a connection added to an answer. */
export interface Progress {
  head: Head | undefined;
  /** Views of the bytes that were read, not copies. */
  body: Buffer[];
  /** `reusable` when the answer has ended, nothing has followed it, and the server keeps the connection. */
  ending: 'reusable' | 'last' | undefined;
}

function headOf(status: number, headers: string[]): Head {
  const head: Head = { status, headers, connection: undefined, keepAlive: undefined };
  let framings = 0;
  for (let at = 0; at < headers.length; at += 2) {
    const name = (headers[at] = headers[at]?.toLowerCase() ?? '');
    const value = headers[at + 1] ?? '';
    if (name === 'connection')
      head.connection = head.connection ? `${head.connection},${value}` : value;
    else if (name === 'keep-alive') head.keepAlive = value;
    else if (name === 'content-length' || name === 'transfer-encoding') {
      const valid = name === 'content-length' ? LENGTH.test(value) : /^chunked$/i.test(value);
      if (!valid || ++framings > 1) throw new Error(`the ${name} is not valid`);
    }
  }
  return head;
}

/**
 * Reads a connection's answers, one for each call. The library forgives an answer whose end is in doubt.
 * This does not: such an answer could pass for whole, or leave bytes for the next caller.
 */
export class AnswerReader {
  readonly #parser = new HTTPParser(HTTPParser.RESPONSE) as Parser;
  #progress: Progress = { head: undefined, body: [], ending: undefined };
  #bytesRead = 0;
  #headOnly = false;
  /** Undefined until the final head, which interim ones may precede. */
  #keptAlive: boolean | undefined;

  constructor() {
    const parser = this.#parser;
    parser[HTTPParser.kOnHeadersComplete] = (info) => this.#onHead(info);
    parser[HTTPParser.kOnBody] = (chunk, _, length) => {
      if (!(length > 0)) throw new Error('the size of a chunk is not valid');
      if (!this.#progress.ending) this.#progress.body.push(chunk);
    };
    parser[HTTPParser.kOnMessageComplete] = () => {
      if (this.#keptAlive === undefined || this.#progress.ending) return;
      if (Number.isNaN(parser.body_bytes)) throw new Error('the size of a chunk is not valid');
      const clean = this.#keptAlive && parser.offset === this.#bytesRead;
      this.#progress.ending = clean ? 'reusable' : 'last';
    };
  }

  /** Call it before each answer. */
  expect(method: string): void {
    this.#parser.initialize(HTTPParser.RESPONSE);
    this.#headOnly = method === 'HEAD';
    this.#keptAlive = undefined;
  }

  /** Takes the first `length` bytes. It throws when they are not HTTP. */
  read(bytes: Buffer, length: number): Progress {
    const progress: Progress = (this.#progress = { head: undefined, body: [], ending: undefined });
    this.#bytesRead = length;
    const outcome = this.#parser.execute(bytes, 0, length);
    if (typeof outcome !== 'number' && !progress.ending) throw outcome;
    return progress;
  }

  /** Whether the end of the connection is the proper end of the answer. */
  endsAtClose(): boolean {
    const progress: Progress = (this.#progress = { head: undefined, body: [], ending: undefined });
    this.#parser.finish();
    return progress.ending !== undefined;
  }

  #onHead({
    statusCode,
    headers,
    shouldKeepAlive,
  }: Parameters<OnHeadersCompleteParser>[0]): number {
    if (this.#progress.ending) return SKIP_BODY;
    if (statusCode === 101 || statusCode < 100) throw new Error(`${statusCode} was not asked for`);
    if (statusCode < 200) return SKIP_BODY;
    this.#progress.head = headOf(statusCode, headers);
    // Some servers send a body after all, which the next caller must not get.
    this.#keptAlive = shouldKeepAlive && !this.#headOnly;
    return this.#headOnly || statusCode === 204 || statusCode === 304 ? SKIP_BODY : 0;
  }
}
