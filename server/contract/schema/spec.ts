import { z } from 'zod';
import { limits } from '../limits.ts';
import { text } from '../names.ts';
import type { FieldError } from '../names.ts';
import type { Dialect } from './dialect.ts';
import { mergeSchema } from './merge.ts';
import { schemaPatch } from './schema.ts';
import type { GraphSchema } from './schema.ts';
import { templateName, templates } from './templates.ts';

export const graphConfig = z
  .record(
    z
      .string()
      .regex(/^[A-Za-z][\w.-]{0,127}$/, 'must hold at most 128 letters, digits, _, . and -'),
    z.union([text(4096), z.number(), z.boolean()], {
      error: 'must be text, a number or a boolean',
    }),
  )
  .refine(
    (config) => Object.keys(config).length <= limits.configEntries,
    `must have at most ${limits.configEntries} entries`,
  );
export type GraphConfig = z.infer<typeof graphConfig>;

/** Where Graphwarden can keep an index of its own. An engine that keeps its own refuses a spec that names one. */
export const indexBackend = z.enum(['postgres', 'opensearch']);
export type IndexBackend = z.infer<typeof indexBackend>;

export const anyBackend = z
  .enum([...indexBackend.options, 'engine'])
  .describe(
    '`engine`: the engine owns the index and also writes it. Graphwarden never creates or deletes it.',
  );
export type AnyBackend = z.infer<typeof anyBackend>;

export const indexMode = z
  .enum(['direct', 'deferred'])
  .describe('A `direct` write waits for the index. A `deferred` one returns at its commit.');
export type IndexMode = z.infer<typeof indexMode>;

/** Where a graph's search indexes are kept, and the mode that each starts in. */
export interface IndexSettings {
  backend: IndexBackend;
  mode: IndexMode;
}

/** What a create asked for. After the create, the engine owns the schema. */
export const graphSpec = z
  .strictObject({
    schema: schemaPatch.optional(),
    template: templateName.optional(),
    config: graphConfig
      .optional()
      .describe("The engine's own settings. Secrets are never returned."),
    index: z
      .strictObject({ backend: indexBackend.optional(), mode: indexMode.optional() })
      .optional()
      .describe(
        'For its search indexes. The defaults are postgres and direct. Only the built-in engine takes a backend.',
      ),
  })
  .meta({ id: 'Spec' });
export type GraphSpec = z.infer<typeof graphSpec>;

/** The schema that a create applies: its template, with its own schema added. */
export function specSchema(
  spec: GraphSpec,
  dialect?: Dialect,
): { schema: GraphSchema; errors: FieldError[] } {
  return mergeSchema(
    spec.template ? templates[spec.template].schema : {},
    spec.schema ?? {},
    dialect,
  );
}

export function specIndex({ index }: GraphSpec): IndexSettings {
  return { backend: index?.backend ?? 'postgres', mode: index?.mode ?? 'direct' };
}

export const HIDDEN = '[hidden]';
const SECRET_NAME = /pass|pwd|secret|token|credential|private|(access|api)[._-]?key|admin_pa/i;
const SECRET_VALUE = /:\/\/[^/\s]*:[^/\s]*@|(password|pwd|secret|token)=/i;

export function isSecret(name: string, value: GraphConfig[string]): boolean {
  return SECRET_NAME.test(name) || SECRET_VALUE.test(String(value));
}

export function hideSecrets(config: GraphConfig): GraphConfig {
  return Object.fromEntries(
    Object.entries(config).map(([name, value]) => [name, isSecret(name, value) ? HIDDEN : value]),
  );
}
