import { z } from 'zod';
import { limits } from './limits.ts';

const NAME_RULE =
  'must start with a lower-case letter and hold at most 48 lower-case letters, digits and underscores';

export const clusterName = z
  .string()
  .regex(
    /^[a-z][a-z0-9_-]{0,47}$/,
    'must start with a lower-case letter and hold at most 48 lower-case letters, digits, - and _',
  );

export const DEFAULT_SPACE = 'DEFAULT';
export const spaceName = z
  .string()
  .regex(/^(DEFAULT|[a-z][a-z0-9_]{0,47})$/, `${NAME_RULE}, or be DEFAULT`)
  .meta({ examples: [DEFAULT_SPACE] });

/** A name that a create may take. */
export const newGraphName = z.string().regex(/^[a-z][a-z0-9_]{0,47}$/, NAME_RULE);

/** A name that a graph may have: engines allow more in their local files than in a create. */
export const graphName = z
  .string()
  .regex(/^\w[\w.-]{0,99}$/, 'must hold at most 100 letters, digits, _, . and -');

/** The id of a replica or a gateway. */
export const memberId = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.:-]{0,99}$/,
    'must start with a letter or digit and hold at most 100 letters, digits, _, ., : and -',
  );

export const uid = z.uuid();
export const timestamp = z.iso.datetime();
export const revision = z.int().nonnegative();

/** An address that is shown to every viewer, and so carries no credentials. */
export const serverUrl = z
  .string()
  .max(300)
  .regex(/^https?:\/\/[\w.:[\]-]+\/?$/, 'must be http(s)://host:port, with no credentials or path')
  .refine((url) => URL.canParse(url), 'must be a valid address')
  .meta({ examples: ['http://10.0.0.1:8080'] });

/** An address's host, without the brackets of IPv6. */
export function hostOf(url: string): string {
  return new URL(url).hostname.replace(/^\[|\]$/g, '');
}

/** A stock server is known by its address. */
export function idOfServer(url: string): string {
  return new URL(url).host.replace(/^\[/, 'ipv6-').replace(']', '');
}

/** PostgreSQL stores neither NUL nor half of a surrogate pair. */
const UNSTORABLE = /[\0\p{Surrogate}]/gu;

export function text(max: number): z.ZodString {
  return z
    .string()
    .max(max)
    .refine((value) => value.search(UNSTORABLE) < 0, 'must be valid Unicode, without NUL');
}

export const actor = text(200);
export const message = text(limits.messageLength);

/** Fits words from outside, such as an engine's error, into a `message`. */
export function asMessage(words: string): string {
  return words.slice(0, limits.messageLength).replace(UNSTORABLE, '\uFFFD');
}

export interface GraphName {
  space: string;
  name: string;
}

export function graphPath({ space, name }: GraphName): string {
  return `${space}/${name}`;
}

/** A field of some input, and the rule that it breaks. */
export const fieldError = z.object({ field: z.string(), rule: z.string() });
export type FieldError = z.infer<typeof fieldError>;
