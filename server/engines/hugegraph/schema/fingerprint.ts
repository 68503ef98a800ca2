import { createHash } from 'node:crypto';
import { withoutMarkers } from './markers.ts';
import { isDisabled, KINDS } from './native-schema.ts';
import type { NativeElement, NativeSchema } from './native-schema.ts';

/** These come in no fixed order. The order of keys and of an index's fields has a meaning. */
const SETS = new Set<string>([...KINDS, 'properties', 'nullable_keys', 'index_labels', 'links']);

/** A graph's `mode` and `graph_read_mode`, which each server keeps in its own memory. */
export type Modes = [string, string];
const USUAL_MODES: Modes = ['NONE', 'OLTP_ONLY'];

function canonical(value: unknown, field = ''): string {
  if (Array.isArray(value)) {
    const items = value.map((item) => canonical(item));
    return `[${(SETS.has(field) ? items.sort() : items).join()}]`;
  }
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  const entries = Object.entries(value)
    // Each server prints this in its own time zone.
    .filter(([key]) => key !== '~create_time')
    .map(([key, item]) => `${JSON.stringify(key)}:${canonical(item, key)}`);
  return `{${entries.sort().join()}}`;
}

/** A task takes an index through statuses that no query can tell apart. */
function byUse(index: NativeElement): NativeElement {
  if (index.status === 'CREATED') return index;
  return { ...index, status: isDisabled(index) ? 'DELETING' : 'CREATING' };
}

/**
 * Equal on two servers when they would treat every request alike. Ids count, since an element that was
 * deleted and made again is another one, and so does status, since an unfinished index is not used.
 */
export function fingerprintOf(schema: NativeSchema, modes = USUAL_MODES): string {
  const hash = createHash('sha256')
    .update(canonical({ ...withoutMarkers(schema), indexlabels: schema.indexlabels.map(byUse) }))
    .digest('hex')
    .slice(0, 32);
  return String(modes) === String(USUAL_MODES) ? hash : [hash, ...modes].join(' ');
}

export function modesIn(fingerprint: string): Modes {
  const [, mode, readMode] = fingerprint.split(' ');
  return mode && readMode ? [mode, readMode] : USUAL_MODES;
}
