import type { DataType } from '../../contract/schema/schema.ts';
import type { FieldType, IndexShape, Value } from '../../search/backend.ts';
import { dateMs } from '../graph-data/rows.ts';
import type { StoredIndex } from './rows.ts';

const FIELD_TYPES: Record<DataType, FieldType> = {
  text: 'text',
  uuid: 'keyword',
  blob: 'keyword',
  object: 'keyword',
  byte: 'long',
  int: 'long',
  long: 'long',
  date: 'long',
  float: 'double',
  double: 'double',
  boolean: 'boolean',
};

export function indexShape({ id, definition }: Pick<StoredIndex, 'id' | 'definition'>): IndexShape {
  const { properties, types } = definition;
  return {
    uid: id,
    fields: types.map((type, place) => ({
      name: properties[place] ?? '',
      type: FIELD_TYPES[type],
    })),
  };
}

/** One stored value of a property, as documents and queries hold it. */
export function indexValue(type: DataType, stored: unknown): Value {
  if (type === 'date') return dateMs(stored as string);
  // PostgreSQL writes a large double in whole digits, which are then read as a bigint.
  return FIELD_TYPES[type] === 'double' ? Number(stored) : (stored as Value);
}
