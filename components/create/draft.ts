import type { z } from 'zod';
import { limits } from '../../server/contract/limits.ts';
import { DEFAULT_SPACE, newGraphName, spaceName } from '../../server/contract/names.ts';
import type { RouteInput } from '../../server/contract/routes.ts';
import { timeout } from '../../server/contract/api/route.ts';
import type { Dialect } from '../../server/contract/schema/dialect.ts';
import { planSchema } from '../../server/contract/schema/plan.ts';
import type { PlanStep, SchemaPlan } from '../../server/contract/schema/plan.ts';
import type { GraphSchema } from '../../server/contract/schema/schema.ts';
import { graphConfig, specIndex, specSchema } from '../../server/contract/schema/spec.ts';
import type { GraphSpec, IndexBackend, IndexMode } from '../../server/contract/schema/spec.ts';
import type { TemplateName } from '../../server/contract/schema/templates.ts';
import type { WaitLevel } from '../../server/contract/state/wait.ts';
import { checkSchema, checkText } from '../schema/check.ts';
import type { Mistake } from '../schema/check.ts';

/** The create form, as typed. */
export interface Draft {
  name: string;
  space: string;
  template: TemplateName | undefined;
  schema: string;
  config: string;
  backend: IndexBackend;
  mode: IndexMode;
  wait: WaitLevel;
  timeout: string;
}

export const BLANK_DRAFT: Draft = {
  name: '',
  space: DEFAULT_SPACE,
  template: undefined,
  schema: '',
  config: '',
  ...specIndex({}),
  wait: 'all',
  timeout: '30s',
};

export type CreateCall = RouteInput<'createGraph'>;

export interface CheckedDraft {
  mistakes: Mistake[];
  errors: Record<'name' | 'space' | 'schema' | 'config' | 'timeout', string[]>;
  /** It may be sent only when there are no errors. */
  call: CreateCall;
  /** What the graph will start with. */
  schema: GraphSchema;
  steps: PlanStep[];
}

function broken(form: z.ZodType, value: string, what: string): string[] {
  return form.safeParse(value).error?.issues.map(({ message }) => `The ${what} ${message}.`) ?? [];
}

/** The typed schema is added to the template, and the engine judges the whole. */
function planOf(spec: GraphSpec, dialect: Dialect): Pick<SchemaPlan, 'errors' | 'steps'> {
  const { schema, errors } = specSchema(spec, dialect);
  return errors.length ? { errors, steps: [] } : planSchema(null, schema, dialect, false);
}

export function checkDraft(cluster: string, dialect: Dialect, draft: Draft): CheckedDraft {
  const { name, space, template, backend, mode, wait } = draft;
  const schema = checkSchema(
    draft.schema,
    (asked) => planOf({ template, schema: asked }, dialect).errors,
  );
  const config = checkText(draft.config, (text) => text.as(graphConfig));
  const usual = backend === BLANK_DRAFT.backend && mode === BLANK_DRAFT.mode;
  // An engine that keeps its own indexes refuses any backend, so the default goes unsaid.
  const index = usual ? undefined : backend === BLANK_DRAFT.backend ? { mode } : { backend, mode };
  const body = { template, schema: schema.value, config: config.value, index };
  const sound = schema.mistakes.length ? { template } : body;
  const tooLarge = new Blob([JSON.stringify(body)]).size > limits.schemaBytes;
  const tooMuch = {
    at: 0,
    words: `The schema and settings must fit in ${limits.schemaBytes >> 20} MiB.`,
  };
  const mistakes = tooLarge ? [tooMuch] : schema.mistakes;
  const waits = wait !== 'none';
  return {
    mistakes,
    errors: {
      name: name ? broken(newGraphName, name, 'name') : ['Give the graph a name.'],
      space: broken(spaceName, space, 'graph space'),
      schema: mistakes.map(({ words }) => words),
      config: config.mistakes.map(({ words }) => words),
      timeout: waits ? broken(timeout, draft.timeout, 'timeout') : [],
    },
    call: {
      params: { cluster, space, name },
      query: { wait, timeout: waits ? draft.timeout : undefined },
      body: Object.values(body).some(Boolean) ? body : undefined,
    },
    schema: specSchema({ template, schema: schema.value }).schema,
    steps: planOf(sound, dialect).steps,
  };
}
