/** JSON in which an integer that a double cannot hold is a bigint, so that longs keep their digits. */

const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]|-?\d[\d.eE+-]*/g;
const LONG = /^-?\d{16,308}$/;
/** Begins the text that stands for a long while it is parsed. */
const MARK = `long ${Math.random()} `;

/** It refuses a key that comes twice. `lossless-json` would do, but needs 32 bytes for each character of a text. */
export function parseExactly(text: string): unknown {
  const value: unknown = JSON.parse(text);
  const open: Set<string>[] = [];
  const marked = text.replace(TOKEN, (token, quoted: string, colon?: string) => {
    if (token === '{') open.push(new Set());
    else if (token === '}') open.pop();
    else if (colon) {
      const key = JSON.parse(quoted) as string;
      if (open.at(-1)?.has(key)) throw new SyntaxError(`Duplicate key '${key}'`);
      open.at(-1)?.add(key);
    } else if (LONG.test(token) && !Number.isSafeInteger(Number(token))) return `"${MARK}${token}"`;
    return token;
  });
  if (marked.length === text.length) return value;
  return JSON.parse(marked, (_, item: unknown) =>
    typeof item === 'string' && item.startsWith(MARK) ? BigInt(item.slice(MARK.length)) : item,
  );
}

/** As `parseExactly`, and faster for text that has no long run of digits. */
export function readJson(text: string): unknown {
  return /\d{16}/.test(text) ? parseExactly(text) : JSON.parse(text);
}
