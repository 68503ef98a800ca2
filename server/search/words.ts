const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}`;
const LETTERS = String.raw`\p{L}\p{N}\p{M}`;

/**
 * A word is a run of letters, digits and marks. Han and Hiragana are written without spaces, so each of
 * their characters is a word. Every backend splits by this one rule, and so finds the same documents.
 */
const WORD = new RegExp(`[${UNSPACED}]|[[${LETTERS}]--[${UNSPACED}]]+`, 'gv');
export const JAVA_WORD = `[${UNSPACED}]|[[${LETTERS}]&&[^${UNSPACED}]]+`;

/** Longer words are compared by their beginning. */
export const WORD_LENGTH = 128;

export function wordsOf(text: string): string[] {
  // Lucene lowers each letter by itself, while JavaScript has special rules for these two.
  const lower = text.replaceAll('Σ', 'σ').replaceAll('İ', 'i').toLowerCase();
  return (lower.match(WORD) ?? []).map((word) => word.slice(0, WORD_LENGTH));
}
