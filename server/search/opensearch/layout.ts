import { createHash } from 'node:crypto';
import { DELETION_MEMORY_MS } from '../backend.ts';
import type { FieldType, IndexShape } from '../backend.ts';
import { EXACT_LENGTH } from '../query.ts';
import { fieldName } from '../stored.ts';
import { luceneWord, WORD_LENGTH } from '../words.ts';

export const indexName = (uid: string): string => `graphwarden-${uid}`;

/**
 * `require_alias` does not cover deletions, and one with an external version creates the index that it
 * names. An alias may have capitals and an index may not, so nothing can ever be created under this name.
 */
export const aliasName = (uid: string): string => `${indexName(uid)}-LIVE`;

/** The same for an index that an engine owns. It begins with that index's name, so the same rights cover it. */
export const engineAliasName = (index: string, uid: string): string =>
  `${index}.${indexName(uid)}-WRITE`;

/** Matches it, whatever the index. */
export const engineAliasPattern = (uid: string): string => `*${indexName(uid)}-WRITE`;

export const LONGEST_ID = 512;
const HASHED = /^sha256:[\da-f]{64}$/;

/** An element's id where OpenSearch allows it, and otherwise its hash. */
export function documentId(id: string): string {
  return id && Buffer.byteLength(id) <= LONGEST_ID && !HASHED.test(id)
    ? id
    : `sha256:${createHash('sha256').update(id).digest('hex')}`;
}

/** The id whose deletion removes a document, even one that someone else put there. */
export function elementId(_id: string, idField: unknown): string {
  return HASHED.test(_id) && typeof idField === 'string' ? idField : _id;
}

const KEYWORD = { type: 'keyword', doc_values: false, ignore_above: EXACT_LENGTH };
const MAPPINGS: Record<FieldType, object> = {
  text: { type: 'text', analyzer: 'words', index_options: 'freqs', fields: { exact: KEYWORD } },
  keyword: KEYWORD,
  long: { type: 'long' },
  double: { type: 'double' },
  boolean: { type: 'boolean' },
};

export function indexBody({ fields }: IndexShape): Record<string, unknown> {
  return {
    settings: {
      gc_deletes: `${DELETION_MEMORY_MS}ms`,
      analysis: {
        tokenizer: { words: { type: 'simple_pattern', pattern: luceneWord() } },
        filter: { shorten: { type: 'truncate', length: WORD_LENGTH } },
        analyzer: { words: { tokenizer: 'words', filter: ['lowercase', 'shorten'] } },
      },
    },
    mappings: {
      dynamic: 'strict',
      _meta: { fields: fields.map(({ name }) => name) },
      properties: {
        id: { type: 'keyword' },
        ...Object.fromEntries(fields.map(({ type }, field) => [fieldName(field), MAPPINGS[type]])),
      },
    },
  };
}
