import type { Dialect } from './dialect.ts';
import { valueInWords } from './diff.ts';
import { endsOf, linksOf } from './schema.ts';
import type { Link, SchemaSection } from './schema.ts';
import { same } from './tidy.ts';
import type { Fields } from './tidy.ts';

export const without = <T>(all: T[], some: T[]): T[] =>
  all.filter((one) => !some.some((other) => same(one, other)));

/** Fields that are sets, of which an engine can at most add members. */
function setsOf(section: SchemaSection, fields: Fields): Record<string, unknown[]> {
  if (section === 'indexes' || section === 'properties') return {};
  const properties = (fields.properties as string[] | undefined) ?? [];
  return section === 'edges' ? { properties, links: linksOf(fields) } : { properties };
}

interface Difference {
  /** The element with all that it gains, and nothing lost. */
  grown: Fields;
  changes: string[];
  /** What it would have to lose, by field. */
  losses: [field: string, words: string][];
  refusals: [field: string, rule: string][];
}

/** How an element would have to change, and whether its engine can do that. */
export function compare(
  section: SchemaSection,
  was: Fields,
  asked: Fields,
  dialect: Dialect,
): Difference {
  const found: Difference = { grown: { ...asked }, changes: [], losses: [], refusals: [] };
  const change = (field: string, words: string, allowed = true): number =>
    allowed && dialect.changes[section]?.includes(field)
      ? found.changes.push(`${field} ${words}`)
      : found.refusals.push([field, `${words}, which ${dialect.subject} cannot do once it exists`]);

  const [had, wants] = [setsOf(section, was), setsOf(section, asked)];
  for (const [field, before] of Object.entries(had)) {
    const [gained, lost] = [
      without(wants[field] ?? [], before),
      without(before, wants[field] ?? []),
    ];
    if (gained.length) change(field, `gains ${valueInWords(field, gained)}`);
    if (lost.length) found.losses.push([field, `loses ${valueInWords(field, lost)}`]);
    const all = [...before, ...gained];
    Object.assign(found.grown, field === 'links' ? endsOf(all as Link[]) : { [field]: all });
  }
  // What is said of a property comes and goes with it.
  const kept = (fields: Fields, field: string): unknown =>
    section === 'search' && (field === 'mappings' || field === 'parameters')
      ? Object.entries(fields[field] ?? {}).filter(([name]) => had.properties?.includes(name))
      : fields[field];
  for (const field of Object.keys({ ...was, ...asked })) {
    if (field in had || field === 'from' || field === 'to') continue;
    if (same(kept(was, field), kept(asked, field))) continue;
    // An index that names no backend is at home in any.
    if (field === 'backend' && !asked.backend) continue;
    const [before, after] = [was, asked].map((fields) => valueInWords(field, fields[field]));
    const tightens =
      field === 'required' && without((asked[field] ?? []) as [], (was[field] ?? []) as []).length;
    change(field, `goes from ${before} to ${after}`, !tightens);
  }
  return found;
}
