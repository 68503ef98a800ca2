/** Han and Hiragana are written without spaces, so each of their characters is a word. */
const UNSPACED = '\u3041-\u3096\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u{20000}-\u{3ffff}';
const SEPARATORS = String.raw`\p{P}\p{S}\p{Z}\p{Cc}\p{Cf}`;
const LAST_SEPARATOR = 0xe007f;

/** Any other word is what lies between separators. Every backend splits by this one rule. */
const WORD = new RegExp(`[${UNSPACED}]|[^${UNSPACED}${SEPARATORS}]+`, 'gu');

let lucenePattern: string | undefined;

/** The same for Lucene's automata, which know no Unicode classes but take half the time of Java's patterns. */
export function luceneWord(): string {
  if (lucenePattern) return lucenePattern;
  const separator = new RegExp(`[${SEPARATORS}]`, 'u');
  const separates = (code: number): boolean => separator.test(String.fromCodePoint(code));
  let ranges = '';
  for (let code = 0; code <= LAST_SEPARATOR; code++) {
    if (!separates(code)) continue;
    ranges += `\\${String.fromCodePoint(code)}`;
    const first = code;
    while (separates(code + 1)) code++;
    if (code > first) ranges += `-\\${String.fromCodePoint(code)}`;
  }
  return (lucenePattern = `[${UNSPACED}]|[^${UNSPACED}${ranges}]+`);
}

/** Longer words are compared by their beginning. */
export const WORD_LENGTH = 128;

/** The ways in which a stored word may be this one: with its accents apart or joined, and with either sigma at its end. */
export function spellingsOf(word: string): string[] {
  const stems = /[σς]$/.test(word) ? ['σ', 'ς'].map((end) => word.slice(0, -1) + end) : [word];
  return [
    ...new Set([word, ...stems.flatMap((one) => [one.normalize('NFC'), one.normalize('NFD')])]),
  ];
}

export function wordsOf(text: string): string[] {
  // Lucene lowers each letter by itself, while JavaScript has special rules for these two.
  const lower = text.replaceAll('Σ', 'σ').replaceAll('İ', 'i').toLowerCase();
  return (lower.match(WORD) ?? []).map((word) => word.slice(0, WORD_LENGTH));
}
