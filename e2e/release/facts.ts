// What a program may rely on, as one line for each fact, so that two releases compare as sets.
import type { Command } from 'commander';

const BOUNDS = ['type', 'format', 'default', 'minimum', 'maximum', 'maxLength', 'maxItems'];
/** The pattern of a filter that takes several of some words. */
const WORD_LIST = /^\^\((.*)\)\(,\(\1\)\)\*\$$/;

/** The facts of a JSON Schema. Of an input, a field that must be given is a demand, marked with `!`. */
export function* factsOfSchema(
  schema: any,
  at: string,
  { root, input }: { root: any; input: boolean },
): Generator<string> {
  const under = (inner: any, step: string) => factsOfSchema(inner, at + step, { root, input });
  if (typeof schema !== 'object') return;
  if (schema.$ref) {
    const steps: string[] = schema.$ref.split('/').slice(1);
    return yield* under(
      steps.reduce((node, step) => node[step], root),
      '',
    );
  }
  yield at;
  for (const bound of BOUNDS)
    if (bound in schema) yield `${at} ${bound} ${JSON.stringify(schema[bound])}`;
  const words = WORD_LIST.exec(schema.pattern ?? '')?.[1].split('|');
  if (schema.pattern && !words) yield `${at} pattern ${schema.pattern}`;
  for (const value of words ?? schema.enum ?? [schema.const ?? []].flat()) yield `${at} = ${value}`;
  // What one kind of input needs is no demand on those who send another.
  const needed: any[] = schema.required?.map((name: string) => schema.properties?.[name]) ?? [];
  const kind = needed.find((one) => one?.enum?.length === 1)?.enum[0];
  const owner = input && kind ? `${at}(${kind})` : at;
  yield owner;
  for (const name of schema.required ?? []) yield `${owner}.${name} ${input ? '!' : 'always'}`;
  for (const [name, inner] of Object.entries(schema.properties ?? {}))
    yield* under(inner, `.${name}`);
  yield* under(schema.items, '[]');
  yield* under(schema.additionalProperties, '.*');
  for (const inner of [schema.anyOf, schema.oneOf, schema.allOf].flat()) yield* under(inner, '');
}

export function* factsOfApi(root: any): Generator<string> {
  for (const [path, methods] of Object.entries<any>(root.paths)) {
    for (const [method, route] of Object.entries<any>(methods)) {
      const { operationId: name, parameters = [], requestBody, responses, tags } = route;
      const of = (content: object, at: string, input: boolean) =>
        Object.values(content).flatMap(({ schema }) => [
          ...factsOfSchema(schema, `${name} ${at}`, { root, input }),
        ]);
      yield name;
      yield `${name} is ${method} ${path}, for ${tags}`;
      for (const parameter of parameters) {
        const at = `${parameter.in}.${parameter.name}`;
        yield* of([parameter], at, true);
        yield `${name} ${parameter.in}`;
        if (parameter.required) yield `${name} ${at} !`;
      }
      yield* of(requestBody?.content ?? {}, 'body', true);
      for (const [status, { content }] of Object.entries<any>(responses))
        yield* of(content, status, false);
    }
  }
}

export function* factsOfCommand(command: Command, parent = ''): Generator<string> {
  const at = `${parent}${command.name()}`;
  yield at;
  for (const [place, argument] of command.registeredArguments.entries())
    yield `${at} argument ${place}${argument.required ? ' !' : ''}`;
  for (const option of command.options) {
    const flag = `${at} ${option.long}`;
    yield `${flag} default ${JSON.stringify(option.defaultValue)}`;
    if (option.envVar) yield `${flag} from ${option.envVar}`;
    if (option.mandatory) yield `${flag} !`;
    for (const choice of option.argChoices ?? []) yield `${flag} = ${choice}`;
  }
  for (const inner of command.commands) yield* factsOfCommand(inner, `${at} `);
}

/** The names, types and label names in a scrape. */
export function* factsOfMetrics(text: string): Generator<string> {
  for (const [, fact] of text.matchAll(/^# TYPE (graphwarden_.*)$/gm)) yield fact;
  for (const [, name, labels] of text.matchAll(/^(graphwarden_\w+)\{(.*)\} \S+$/gm))
    yield `${name} by ${[...labels.matchAll(/(\w+)="(?:\\.|[^"\\])*"/g)].map(([, one]) => one).sort()}`;
}

/** The facts that no longer hold, and the new demands on what existed. */
export function breaksBetween(released: Iterable<string>, today: Iterable<string>) {
  const [before, now] = [new Set(released), new Set(today)];
  const isDemand = (fact: string) => fact.endsWith(' !');
  const ownerOf = (demand: string) => demand.replace(/[. ]([\w-]+|argument \d) !$/, '');
  return [
    ...[...before].filter((fact) => !isDemand(fact) && !now.has(fact)),
    ...[...now].filter((fact) => isDemand(fact) && !before.has(fact) && before.has(ownerOf(fact))),
  ];
}
