// Programs that write and read one vertex. A name from a schema goes into them only as a quoted string.
import type { GraphName } from '../contract/names.ts';
import { propertyShape } from '../contract/schema/schema.ts';
import type { GraphSchema } from '../contract/schema/schema.ts';

export const CLIENTS = ['curl', 'Python', 'Java', 'JavaScript'] as const;
export type Snippets = Record<(typeof CLIENTS)[number], string>;

export interface SnippetTarget {
  gateway: string;
  graph: GraphName;
  schema: GraphSchema;
  /** The coordinator asks for tokens. */
  tokens: boolean;
}

export interface SampleVertex {
  label: string;
  id?: string | number;
  properties: Record<string, unknown>;
}

/** Python, Java and JavaScript read JSON's strings as their own. */
export const quoted = (value: unknown): string => JSON.stringify(value);

export function shellQuoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A vertex of the first label, with what that requires, or else one text. Each client's differs, in case of a unique index. */
export function sampleVertex(
  { vertices = {}, properties = {} }: GraphSchema,
  client: keyof Snippets,
): SampleVertex | undefined {
  const [label, shape] = Object.entries(vertices)[0] ?? [];
  if (label === undefined || !shape) return undefined;
  const [text, number] = [`from ${client}`, CLIENTS.indexOf(client) + 1];
  const uuid = `00000000-0000-4000-8000-00000000000${number}`;
  const values: Record<string, unknown> = {
    text,
    object: text,
    boolean: true,
    date: `2030-01-0${number} 00:00:00.000`,
    uuid,
    blob: 'AA==',
  };
  const shapeOf = (name: string): ReturnType<typeof propertyShape> =>
    propertyShape(properties[name] ?? 'text');
  const needed = [...(shape.key ?? []), ...(shape.required ?? [])];
  const names = needed.length
    ? needed
    : (shape.properties ?? [])
        .filter((name) => shapeOf(name).type === 'text' && shapeOf(name).cardinality === 'single')
        .slice(0, 1);
  const entries = names.map((name) => {
    const value = values[shapeOf(name).type] ?? number;
    return [name, shapeOf(name).cardinality === 'single' ? value : [value]] as const;
  });
  return {
    label,
    id: { auto: undefined, string: text, number, uuid }[shape.id ?? 'auto'],
    properties: Object.fromEntries(entries),
  };
}
