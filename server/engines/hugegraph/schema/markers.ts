import type { NativeSchema } from './native-schema.ts';

/** Graphwarden's first release refreshed schemas with such keys, and a crash could leave one behind. */
export function isMarker({ name }: { name: string }): boolean {
  return /^graphwarden_marker_[0-9a-f]{12}$/.test(name);
}

export function withoutMarkers(schema: NativeSchema): NativeSchema {
  return { ...schema, propertykeys: schema.propertykeys.filter((key) => !isMarker(key)) };
}
