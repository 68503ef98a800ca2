import { z } from 'zod';
import { fieldErrors } from '../contract/api/problem.ts';
import { isJsonObject } from '../runtime/json.ts';
import type { JsonObject } from '../runtime/json.ts';
import { invalidFields } from './errors.ts';

export function parseInput<T>(form: z.ZodType<T>, value: unknown, whole: 'body' | 'query'): T {
  const result = form.safeParse(value);
  if (!result.success) throw invalidFields(fieldErrors(result.error, whole));
  return result.data;
}

/** A body with these fields and no others. Java clients send null for what they leave out. */
export function bodyOf<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const given = (value: unknown): unknown =>
    isJsonObject(value)
      ? Object.fromEntries(
          Object.entries(value).filter(
            ([name, item]) => item !== null || !Object.hasOwn(shape, name),
          ),
        )
      : value;
  return z.preprocess(given, z.strictObject(shape));
}

export const jsonObject = z.custom<JsonObject>(isJsonObject, 'must be an object');

/** A field that clients send back as they read it, and that the server decides. */
export const ignored = z.unknown().optional();

export const flag = z.stringbool({ truthy: ['true'], falsy: ['false'] });

export function wholeNumber(min: number, max: number): z.ZodType<number, string> {
  const rule = `must be a whole number from ${min} to ${max}`;
  return z
    .string(rule)
    .refine(
      (digits) => /^-?\d+$/.test(digits) && Number(digits) >= min && Number(digits) <= max,
      rule,
    )
    .transform(Number);
}

/** A parameter that may be given several times. */
export const repeated = z
  .union([z.string(), z.array(z.string())])
  .transform((value) => [value].flat());

export const direction = z
  .enum(['OUT', 'IN', 'BOTH', ''], 'must be OUT, IN or BOTH')
  .optional()
  .transform((value) => (value === undefined || value === '' ? 'BOTH' : value));

export const noQuery = z.strictObject({});
export const actionQuery = z.strictObject({ action: z.enum(['append', 'eliminate']) });
export type Action = z.infer<typeof actionQuery>['action'];
