import { z } from 'zod';
import type { FieldError } from '../names.ts';
import { compare, without } from './compare.ts';
import { refusalsOf } from './dialect.ts';
import type { Dialect } from './dialect.ts';
import { ELEMENT_NOUNS, fieldsInWords, namesIn } from './diff.ts';
import { mergeSchema } from './merge.ts';
import { elementName, isIndex, own, SCHEMA_SECTIONS } from './schema.ts';
import type { ElementName, GraphSchema, SchemaPatch, SchemaSection } from './schema.ts';
import { fieldsIn, fieldsOf, same, tidy } from './tidy.ts';
import type { Fields } from './tidy.ts';

export const planStep = elementName.extend({
  action: z.enum(['remove', 'add', 'change']),
  words: z.string().describe('The element, or what changes in it.'),
  cost: z
    .enum(['instant', 'build', 'delete'])
    .describe('`build` reads the elements. `delete` deletes those of a label.'),
  over: z.enum(['vertices', 'edges']).optional().describe('What a build reads.'),
  elements: z.int().nullable().optional().describe('About how many, if an agent has said.'),
});
export type PlanStep = z.infer<typeof planStep>;

export interface SchemaPlan {
  /** Removals are listed first. Without `prune` they are not made. */
  steps: PlanStep[];
  /** The rest means something only when there are none. */
  errors: FieldError[];
  /** The indexes that stand in the way of new ones, and so go before those come. */
  first: ElementName[];
  /** The schema once all is added. */
  schema: GraphSchema;
  /** What goes once all that is new can be used, each before what it refers to. */
  last: ElementName[];
}

const pathOf = ({ section, name }: ElementName): string => `schema.${section}.${name}`;

function overOf(section: SchemaSection, { on, of }: Fields, schema: GraphSchema): PlanStep['over'] {
  const edges =
    section === 'search' ? on === 'edges' : of === 'edges' || own(schema.edges, String(on));
  return edges ? 'edges' : 'vertices';
}

/** What makes `current` into `asked`, which is a whole schema. A graph that is yet to be made has null. */
export function planSchema(
  current: GraphSchema | null,
  asked: SchemaPatch,
  dialect: Dialect,
  prune: boolean,
): SchemaPlan {
  const canonical = (schema: GraphSchema): GraphSchema =>
    tidy(dialect.canonical?.(schema) ?? schema);
  const whole = mergeSchema({}, asked, dialect);
  const has = { ...canonical(current ?? {}), unfinished: current?.unfinished };
  const wanted = canonical(whole.schema);
  const plan: SchemaPlan = { steps: [], errors: [], first: [], schema: {}, last: [] };
  const removals: PlanStep[] = [];
  const unchanged = new Set<string>();

  function remove(element: ElementName, needed?: string): void {
    const { section, name } = element;
    const cost = section === 'vertices' || section === 'edges' ? 'delete' : 'instant';
    const fields = fieldsIn(has, section, name);
    removals.push({
      action: 'remove',
      ...element,
      words: fields ? fieldsInWords(fields) : 'unfinished',
      cost,
    });
    const field = pathOf(element);
    if (needed && !prune) plan.errors.push({ field, rule: `${needed}, and a drop needs --prune` });
    else if (prune && !dialect.removes.includes(section))
      plan.errors.push({
        field,
        rule: `${dialect.subject} cannot remove this ${ELEMENT_NOUNS[section]}`,
      });
    else if (prune) (needed ? plan.first : plan.last).push(element);
  }

  function step(
    action: 'add' | 'change',
    element: ElementName,
    words: string,
    fields: Fields,
    gained: string[],
  ): void {
    const { section } = element;
    const label = String(section === 'search' ? fields.label : fields.on);
    const labels = ({ vertices, edges }: GraphSchema): unknown =>
      own(vertices, label) ?? own(edges, label);
    const isNew = {
      properties: gained.map((name) => !own(has.properties, name)),
      label: Boolean(labels(wanted) && !labels(has)),
    };
    const builds =
      current && isIndex(section) && gained.length > 0 && !dialect.startsFull(section, isNew);
    const cost = builds
      ? { cost: 'build' as const, over: overOf(section, fields, wanted) }
      : { cost: 'instant' as const };
    plan.steps.push({ action, ...element, words, ...cost });
  }

  for (const section of SCHEMA_SECTIONS) {
    const elements: Record<string, unknown> = { ...has[section] };
    for (const name of Object.keys(wanted[section] ?? {})) {
      const element = { section, name };
      const fields = fieldsIn(wanted, section, name) ?? {};
      const was = fieldsIn(has, section, name);
      const properties = (fields.properties ?? []) as string[];
      if (same(was, fields)) {
        unchanged.add(pathOf(element));
        continue;
      }
      const difference = was && compare(section, was, fields, dialect);
      const unfinished = own(has.unfinished, name);
      const differs = difference
        ? difference.refusals.length + difference.losses.length > 0
        : unfinished && (unfinished.disabled || !same(fieldsOf(section, unfinished.index), fields));
      if (isIndex(section) && differs) {
        const why = unfinished?.disabled ? 'is disabled' : 'differs';
        remove(element, `${why}, so it must be dropped and built again`);
      } else if (difference) {
        const { grown, changes, losses, refusals } = difference;
        for (const [field, words] of losses) {
          removals.push({
            action: 'remove',
            ...element,
            words: `${field} ${words}`,
            cost: 'instant',
          });
          if (prune) refusals.push([field, `${words}, which ${dialect.subject} cannot do`]);
        }
        for (const [field, rule] of refusals)
          plan.errors.push({ field: `${pathOf(element)}.${field}`, rule });
        const gained = without(properties, (was.properties ?? []) as string[]);
        if (changes.length) step('change', element, changes.join('; '), fields, gained);
        elements[name] = grown;
        continue;
      }
      step('add', element, fieldsInWords(fields), fields, properties);
      elements[name] = fields;
    }
    Object.assign(plan.schema, { [section]: elements });
  }

  const added = plan.steps.flatMap(
    ({ section, name }) => (section === 'indexes' && wanted.indexes?.[name]) || [],
  );
  for (const section of SCHEMA_SECTIONS.toReversed()) {
    for (const name of namesIn(has, section)) {
      if (own<unknown>(wanted[section], name) !== undefined) continue;
      const index = section === 'indexes' ? own(has.indexes, name) : undefined;
      const clashes = index && added.some((other) => dialect.clash?.(index, other));
      remove(
        { section, name },
        clashes ? 'overlaps a new index, so it must be dropped first' : undefined,
      );
      if (clashes) delete plan.schema.indexes?.[name];
    }
  }

  // What the engine holds already is not judged again.
  const isJudged = ({ field }: FieldError): boolean =>
    !field.split('.').some((_, place, parts) => unchanged.has(parts.slice(0, place + 1).join('.')));
  const mistakes = whole.errors.filter(isJudged);
  return {
    ...plan,
    schema: tidy(plan.schema),
    steps: [...removals, ...plan.steps],
    errors: mistakes.length ? mistakes : [...refusalsOf(dialect, has, wanted), ...plan.errors],
  };
}
