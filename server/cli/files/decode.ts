import { isUtf8 } from 'node:buffer';

/** The text of a UTF-8 file, without its byte order mark. */
export function decode(bytes: Uint8Array): string {
  // No text has a zero byte, and UTF-16 with no mark would pass for UTF-8.
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new Error('it is not UTF-8; save it as UTF-8, not as UTF-16 or ANSI');
  return new TextDecoder().decode(bytes);
}
