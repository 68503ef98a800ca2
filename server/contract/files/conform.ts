import { z } from 'zod';
import { nearest } from './nearest.ts';
import type { Path, Tree } from './tree.ts';

type Form = z.core.JSONSchema.JSONSchema;
type Scalar = Extract<Tree, { kind: 'scalar' }>;

export interface Mistake {
  path: Path;
  rule: string;
  /** Its offset, where the path does not tell. */
  at?: number;
  /** The key that it should have been, which is then not reported as missing too. */
  meant?: Path;
}

/** YAML 1.1's words, which many people still write. */
const TRUE = /^(true|yes|on)$/i;
const FALSE = /^(false|no|off)$/i;

/** Reads a scalar as the type that is wanted there: `007` is a name in one place, and `"80"` a port in another. */
function scalarAs(forms: Form[], { value, source }: Scalar, listed: boolean): unknown {
  const wants = (...types: string[]): boolean =>
    forms.some(({ type }) => [type].flat().some((one) => one && types.includes(one)));
  if (value === null) {
    if (wants('null')) return null;
    // In a list of names YAML's `null` is one. After a key it is what a template leaves of an unset value.
    if (wants('string')) return (listed && source) || null;
    // A section whose lines are all commented out.
    return wants('object') ? {} : wants('array') ? [] : null;
  }
  const word = source.trim();
  const choice = forms
    .flatMap((form) => form.enum ?? [form.const])
    .find((one) => typeof one === 'string' && one.toLowerCase() === word.toLowerCase());
  if (choice !== undefined) return choice;
  if (wants('boolean') && (TRUE.test(word) || FALSE.test(word))) return TRUE.test(word);
  if (wants('integer', 'number')) return /^\d+$/.test(word) ? Number(word) : value;
  return wants('string') ? source : value;
}

/**
 * The plain value of `tree`, with what people write in several ways made into the one that `schema` takes.
 * Unknown and repeated keys are left out, and reported. It goes no deeper than the schema does.
 */
export function conform(
  tree: Tree,
  schema: z.ZodType,
  lineOf: (at: number) => number,
): { value: unknown; mistakes: Mistake[] } {
  const root = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  const mistakes: Mistake[] = [];

  function alternatives(form: Form[string]): Form[] {
    if (typeof form !== 'object' || !form || Array.isArray(form)) return [];
    const { $ref, anyOf = [], oneOf = [], allOf = [] } = form as Form;
    const named = $ref && root.$defs?.[$ref.replace('#/$defs/', '')];
    return [form as Form, ...[named, ...anyOf, ...oneOf, ...allOf].flatMap(alternatives)];
  }

  function unknownKey(forms: Form[], path: Path, key: string, at: number): Mistake {
    const known = [...new Set(forms.flatMap(({ properties }) => Object.keys(properties ?? {})))];
    const near = nearest(key, known);
    const rule = near
      ? `is not a known key. Did you mean ${near}?`
      : `is not a known key. The keys here are ${known.filter((one) => one !== '$schema').join(', ')}`;
    // What stands where a reference to a secret belongs may be the secret itself.
    const shown = !near && forms.some(({ writeOnly }) => writeOnly) ? '…' : key;
    return { path: [...path, shown], rule, at, meant: near ? [...path, near] : undefined };
  }

  function valueOf(tree: Tree, forms: Form[], path: Path): unknown {
    // Where anything goes, a value is what YAML makes of it.
    const free = forms.some((form) => !Object.keys(form).length);
    if (free && tree.kind === 'scalar') return tree.value;
    if (free) forms = [{ type: 'object', additionalProperties: {}, items: {} }];
    if (tree.kind === 'scalar') return scalarAs(forms, tree, typeof path.at(-1) === 'number');
    if (tree.kind === 'list') {
      const inner = forms.flatMap(({ items }) => alternatives(items));
      if (!inner.length) return [];
      return tree.items.map((item, place) => valueOf(item, inner, [...path, place]));
    }
    if (!forms.some(({ type }) => type === 'object')) return {};
    const value: Record<string, unknown> = {};
    const seen = new Map<string, number>();
    for (const { key, at, tree: child } of tree.entries) {
      const inner = forms.flatMap(({ properties = {}, additionalProperties }) =>
        alternatives(Object.hasOwn(properties, key) ? properties[key] : additionalProperties),
      );
      const earlier = seen.get(key);
      const here = [...path, key];
      if (!inner.length) mistakes.push(unknownKey(forms, path, key, at));
      else if (key === '__proto__') mistakes.push({ path: here, rule: 'cannot be a name', at });
      else if (earlier === undefined) value[key] = valueOf(child, inner, here);
      else mistakes.push({ path: here, rule: `is already set on line ${lineOf(earlier)}`, at });
      seen.set(key, earlier ?? at);
    }
    return value;
  }

  return { value: valueOf(tree, alternatives(root), []), mistakes };
}
