import { z } from 'zod';
import type { Dialect } from '../../server/contract/schema/dialect.ts';
import { SCHEMA_SECTIONS, schemaPatch } from '../../server/contract/schema/schema.ts';
import type { GraphSchema } from '../../server/contract/schema/schema.ts';

type Form = z.core.JSONSchema.JSONSchema;

export interface Suggestion {
  label: string;
  /** A key, which a colon follows. */
  isKey: boolean;
  info?: string | undefined;
}

const TOKEN = /\n *|"([^"\n]*)" *:|([^\s{}[\],:#"][^{}[\],:\n#]*):(?=\s|$)|"[^"\n]*"|#.*|[{}[\],]/g;

/** Walks a text that is being typed, and so may not parse. Gives the keys above its end, and the names in each section. */
function scan(text: string): { path: string[]; names: [section: string, name: string][] } {
  const names: [string, string][] = [];
  let keys: { key: string; indent: number; depth: number }[] = [];
  let [indent, depth] = [0, 0];
  for (const [token, quoted, plain] of text.matchAll(TOKEN)) {
    const key = quoted ?? plain?.replace(/^- +/, '');
    if (key !== undefined) {
      if (keys[0] && keys.length === 1) names.push([keys[0].key, key]);
      keys.push({ key, indent, depth });
    } else if (token === '{' || token === '[') depth++;
    else if (/^[}\],]$/.test(token)) {
      keys = keys.filter((one) => one.depth < depth);
      if (token !== ',') depth--;
    } else if (token[0] === '\n' && depth <= 0) {
      indent = token.length - 1;
      keys = keys.filter((one) => one.indent < indent);
    }
  }
  return { path: keys.map(({ key }) => key), names };
}

const root = z.toJSONSchema(schemaPatch, { io: 'input', unrepresentable: 'any' });

function branches(form: unknown): Form[] {
  if (typeof form !== 'object' || !form) return [];
  const { $ref, anyOf = [], items } = form as Form;
  return [
    form as Form,
    ...[$ref && root.$defs?.[$ref.replace('#/$defs/', '')], ...anyOf, items].flatMap(branches),
  ];
}

/** The sections whose names each field refers to. */
const REFERS: [RegExp, (keyof GraphSchema)[]][] = [
  [/^(properties|key|required|ttlFrom|signature|inline)$/, ['properties']],
  [/^(from|to)$/, ['vertices']],
  [/^(on|label)$/, ['vertices', 'edges']],
  [/^parent$/, ['edges']],
];

/** What can stand at an offset of the text. `given` has names that the text need not declare. */
export function suggest(
  text: string,
  at: number,
  given: GraphSchema,
  dialect: Dialect,
): Suggestion[] {
  const before = text.slice(0, at);
  const { path } = scan(before);
  const namesIn = (section: keyof GraphSchema): string[] => [
    ...Object.keys(given[section] ?? {}),
    ...scan(text).names.flatMap(([under, name]) => (under === section ? name : [])),
  ];
  const forms = path.reduce(
    (above, key) =>
      above.flatMap(({ properties = {}, additionalProperties }) =>
        branches(Object.hasOwn(properties, key) ? properties[key] : additionalProperties),
      ),
    branches(root),
  );
  const inList = /\[[^\]{]*$/.test(before) || /\n *- +$/.test(before);
  if (inList || /: *"?$/.test(before)) {
    const choices = forms.flatMap((form) =>
      form.type === 'boolean' ? [true, false] : (form.enum ?? []),
    );
    const [, sections = []] =
      (path.length > 2 && REFERS.find(([field]) => field.test(path.at(-1) ?? ''))) || [];
    const labels = choices.length ? choices : [...new Set(sections.flatMap(namesIn))];
    return labels.map((label) => ({ label: String(label), isKey: false }));
  }
  const section = SCHEMA_SECTIONS.find((one) => one === path[0]);
  const isKnown = (key: string): boolean =>
    section && path.length === 2
      ? dialect.fields[section].includes(key) || (key === 'key' && section === 'vertices')
      : path.length > 0 ||
        SCHEMA_SECTIONS.some((one) => one === key && typeof dialect.fields[one] !== 'string');
  return forms
    .flatMap(({ properties = {} }) => Object.entries(properties))
    .filter(([key]) => isKnown(key))
    .map(([label, form]) => ({ label, isKey: true, info: (form as Form).description }));
}
