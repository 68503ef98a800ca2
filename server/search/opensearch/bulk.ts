import { messageOf } from '../../runtime/errors.ts';
import type { Change, Outcome } from '../backend.ts';
import { DONE, sendInParcels } from '../parcels.ts';
import type { Refusal } from '../parcels.ts';
import { jsonOf, writeDocument } from '../stored.ts';
import { describeFailure } from './connection.ts';
import type { Connection, Failure } from './connection.ts';
import { documentId } from './layout.ts';

export type Item = Partial<
  Record<'index' | 'create' | 'delete', { status: number; error?: Failure }>
>;

/** The second is what a deletion gets when it tries to create an index under the alias's name. */
const MISSING = ['index_not_found_exception', 'invalid_index_name_exception'];

/** Faults of the document. Anything else, such as a closed or read-only index, may pass. */
const REJECTED = [
  'mapper_parsing_exception',
  'document_parsing_exception',
  'strict_dynamic_mapping_exception',
  'illegal_argument_exception',
];

export function bulkLines({ id, version, document }: Change): string {
  const target = `{"_id":${jsonOf(documentId(id))},"version":${version},"version_type":"external"}`;
  return document
    ? `{"index":${target}}\n${writeDocument(id, document)}\n`
    : `{"delete":${target}}\n`;
}

function outcomeOf(item: Item, onConflict: Outcome): Outcome {
  const { status = 0, error } = item.index ?? item.create ?? item.delete ?? {};
  if (!error && (status === 200 || status === 201 || (status === 404 && item.delete))) return DONE;
  const type = error?.type ?? '';
  if (type === 'version_conflict_engine_exception') return onConflict;
  if (MISSING.includes(type)) return { result: 'missing' };
  const result = status === 400 && REJECTED.includes(type) ? 'dead' : 'retry';
  return { result, reason: describeFailure(status, error ?? {}) };
}

/** The bytes of `items` in a row, and where each begins. The last offset is the end. */
function pack(items: string[]): { bytes: Buffer; offsets: number[] } {
  const text = items.join('');
  const bytes = Buffer.from(text);
  const ascii = bytes.length === text.length;
  const offsets = [0];
  let end = 0;
  for (const item of items) offsets.push((end += ascii ? item.length : Buffer.byteLength(item)));
  return { bytes, offsets };
}

/**
 * Each of `items` is one action's lines. Only their bytes are kept while OpenSearch works: copying the
 * strings of every batch under way would be most of the garbage collector's work.
 * `onConflict` is the outcome of an action whose version or sequence number has been overtaken.
 */
export function writeBulk(
  connection: Connection,
  alias: string,
  items: string[],
  signal: AbortSignal,
  onConflict: Outcome = DONE,
): Promise<Outcome[]> {
  const { bytes, offsets } = pack(items);
  return sendInParcels(
    [...items.keys()],
    (place) => (offsets[place + 1] ?? 0) - (offsets[place] ?? 0),
    ({ 0: first = 0, length }) => {
      const parcel = { bytes: bytes.subarray(offsets[first], offsets[first + length]), length };
      return sendBulk(connection, alias, parcel, signal, onConflict);
    },
  );
}

async function sendBulk(
  connection: Connection,
  alias: string,
  { bytes, length }: { bytes: Buffer; length: number },
  signal: AbortSignal,
  onConflict: Outcome,
): Promise<Outcome[] | Outcome | Refusal> {
  try {
    const { status, body, failure } = await connection.send<{ items: Item[] }>(
      {
        method: 'POST',
        path: `/${alias}/_bulk`,
        querystring: { require_alias: 'true', filter_path: 'items.*.status,items.*.error' },
        bulkBody: bytes,
      },
      signal,
    );
    if (status === 413) return { refused: 'OpenSearch answered 413: the document is too large' };
    if (failure) return { result: 'retry', reason: describeFailure(status, failure) };
    if (body.items?.length !== length)
      return { result: 'retry', reason: 'OpenSearch did not give a result for each item' };
    return body.items.map((item) => outcomeOf(item, onConflict));
  } catch (error) {
    return { result: 'retry', reason: messageOf(error) };
  }
}
