/** JSON in which an integer that a double cannot hold is a bigint, so that longs keep their digits. */
import { isInteger, parse } from 'lossless-json';

function parseNumber(digits: string): number | bigint {
  const value = Number(digits);
  const exact = Number.isSafeInteger(value) || !Number.isFinite(value) || !isInteger(digits);
  return exact ? value : BigInt(digits);
}

export function parseExactly(text: string): unknown {
  return parse(text, null, parseNumber);
}

/** As `parseExactly`, and fast for text that has no long run of digits. */
export function readJson(text: string): unknown {
  return /\d{16}/.test(text) ? parseExactly(text) : JSON.parse(text);
}
