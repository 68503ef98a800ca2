import { readFileSync } from 'node:fs';
import { VARIABLES } from '../../server/cli/variables.ts';
import { ENGINES } from '../../server/engines/list.ts';
import { code, codes, page, sentence, table } from './markdown.ts';

interface Schema {
  $ref?: string;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  definitions?: Record<string, Schema>;
  description?: string;
  default?: unknown;
  enum?: string[];
  const?: string;
}

/** Other tests hold these files to the forms that check users' files. */
const read = (name: string): Schema =>
  JSON.parse(readFileSync(new URL(`../../${name}.schema.json`, import.meta.url), 'utf8')) as Schema;

function meaningOf(schema: Schema): string {
  return [sentence(schema.description), schema.enum && `One of ${codes(schema.enum)}.`]
    .filter(Boolean)
    .join(' ');
}

/** A row for each key under `schema`, with its default and meaning. */
function keysUnder(schema: Schema, root: Schema, path = ''): string[][] {
  const named = schema.allOf?.[0]?.$ref?.split('/').at(-1) ?? schema.$ref?.split('/').at(-1);
  if (named === 'Secret' || schema.items?.$ref?.endsWith('Secret'))
    return [[code(path), '', `${meaningOf(schema)} A secret.`.trim()]];
  const whole = { ...(named && root.definitions?.[named]), ...schema };
  const { properties = whole.items?.anyOf?.at(-1)?.properties ?? {} } = whole;
  const fallback = typeof whole.default === 'object' ? undefined : whole.default;
  const own = [code(path), fallback === undefined ? '' : code(String(fallback)), meaningOf(whole)];
  const prefix = path && `${path}${whole.items ? '[]' : ''}.`;
  const inner = Object.entries(properties).flatMap(([key, one]) =>
    keysUnder(one, root, prefix + key),
  );
  return path && (own[2] || !inner.length) ? [own, ...inner] : inner;
}

const HEAD = ['Key', 'Default', 'Meaning'];

function clusterKeys(config: Schema): string {
  const forms = (config.properties?.clusters?.additionalProperties as Schema).oneOf ?? [];
  const engines = new Map<string, string[]>();
  for (const form of forms)
    for (const row of keysUnder(form, config)
      .slice(1)
      .map((cells) => cells.join('\n')))
      engines.set(row, [...(engines.get(row) ?? []), form.properties?.engine?.const ?? '']);
  const rows = [...engines].map(([row, names]) => [
    ...row.split('\n'),
    names.length < forms.length ? codes(names) : '',
  ]);
  const engine = `One of ${codes(ENGINES.map(({ name }) => name))}.`;
  return table([...HEAD, 'Only for'], [['`engine`', 'required', engine], ...rows]);
}

function schemaFields(): string[] {
  const sections = read('graphs').definitions?.SchemaPatch?.properties ?? {};
  return Object.entries(sections).flatMap(([section, { additionalProperties }]) => {
    const element = additionalProperties as Schema;
    const fields = (element.anyOf?.find((one) => one.properties) ?? element).properties ?? {};
    const rows = Object.entries(fields).map(([field, schema]) => {
      const having = ENGINES.filter(({ dialect }) => {
        const known = dialect.fields[section as keyof typeof dialect.fields];
        // An engine that lacks a vertex's key makes a unique index of it.
        return (
          Array.isArray(known) &&
          (known.includes(field) || `${section}.${field}` === 'vertices.key')
        );
      }).map(({ name }) => name);
      return [code(field), meaningOf(schema), having.length < ENGINES.length ? codes(having) : ''];
    });
    return [`### ${section}`, table(['Field', 'Meaning', 'Only for'], rows)];
  });
}

function whatCanChange(): string {
  return table(
    ['Engine', 'Can change or grow', 'Can be removed'],
    ENGINES.map(({ name, dialect: { changes, removes } }) => [
      code(name),
      Object.entries(changes)
        .map(([section, fields]) => `In ${section}: ${codes(fields)}.`)
        .join(' '),
      removes.join(', '),
    ]),
  );
}

export function settingsReference(): string {
  const config = read('config');
  return page(
    'Settings',
    'A [flag](cli.md) wins over the file, the file over a variable, and a variable over the default.',
    '## Environment',
    table(
      ['Variable', 'Meaning'],
      Object.entries(VARIABLES).map(([name, text]) => [code(name), sentence(text)]),
    ),
    '## The configuration file',
    "`up --config` reads it at its start. A secret is written as `{env: VARIABLE}` or `{file: PATH}`, and a path starts from the file's folder. The variables of an engine, OpenSearch and the shield count only where the file refers to them.",
    table(
      HEAD,
      keysUnder(config, config).filter(([key]) => key !== '`$schema`'),
    ),
    '### A cluster',
    clusterKeys(config),
    '## The schema form',
    'Each section holds elements by name. A property may be written as its type alone.',
    ...schemaFields(),
    '### Once an element exists',
    whatCanChange(),
  );
}
