import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { codeOf } from '../runtime/errors.ts';
import { ApiError, invalid } from './errors.ts';
import { readClientJson } from './json.ts';
import { limits } from './limits.ts';

const inflate = promisify(gunzip);
const utf8 = new TextDecoder('utf-8', { fatal: true });

export function bodyTooLarge(): ApiError {
  return new ApiError('tooLarge', `body: must be at most ${limits.bodyBytes} bytes`);
}

async function decompress(bytes: Buffer, encoding: string): Promise<Buffer> {
  if (encoding === 'identity') return bytes;
  if (encoding !== 'gzip')
    throw new ApiError('mediaType', 'Content-Encoding: must be gzip, or absent');
  return inflate(bytes, { maxOutputLength: limits.bodyBytes }).catch((error: unknown) => {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE'
      ? bodyTooLarge()
      : invalid('body', 'must be valid gzip');
  });
}

const [QUOTE, BACKSLASH, COMMA] = Buffer.from('"\\,');

/** About how many values the JSON has, found without making any. */
function commasIn(json: Buffer): number {
  let commas = 0;
  for (let at = 0, inText = false; at < json.length; at++) {
    if (json[at] === BACKSLASH) at++;
    else if (json[at] === QUOTE) inText = !inText;
    else if (json[at] === COMMA && !inText) commas++;
  }
  return commas;
}

/** HugeGraph's Java clients compress batches, and its Python client calls an empty body JSON. */
export async function readBody(bytes: Buffer, encoding = 'identity'): Promise<unknown> {
  if (bytes.length === 0) return undefined;
  const plain = await decompress(bytes, encoding.toLowerCase());
  if (commasIn(plain) >= limits.bodyValues)
    throw new ApiError('tooLarge', `body: must hold at most ${limits.bodyValues} values`);
  let text: string;
  try {
    text = utf8.decode(plain);
  } catch {
    throw invalid('body', 'must be valid UTF-8');
  }
  return readClientJson(text, 'body');
}
