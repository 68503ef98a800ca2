import { MARKER } from '../dialect.ts';
import type { NativeSchema } from './native-schema.ts';

export function isMarker({ name }: { name: string }): boolean {
  return MARKER.test(name);
}

export function withoutMarkers(schema: NativeSchema): NativeSchema {
  return { ...schema, propertykeys: schema.propertykeys.filter((key) => !isMarker(key)) };
}
