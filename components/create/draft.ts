import type { z } from 'zod';
import { limits } from '../../server/contract/limits.ts';
import { DEFAULT_SPACE, newGraphName, spaceName } from '../../server/contract/names.ts';
import type { RouteInput } from '../../server/contract/routes.ts';
import { timeout } from '../../server/contract/routes/graphs.ts';
import { schemaPatch } from '../../server/contract/schema/schema.ts';
import type { GraphSchema } from '../../server/contract/schema/schema.ts';
import { graphConfig, specIndex, specSchema } from '../../server/contract/schema/spec.ts';
import type { IndexBackend, IndexMode } from '../../server/contract/schema/spec.ts';
import type { TemplateName } from '../../server/contract/schema/templates.ts';
import type { WaitLevel } from '../../server/contract/state/wait.ts';
import { describeErrors, readJson } from '../graphs/read-json.ts';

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
  errors: Record<'name' | 'space' | 'schema' | 'config' | 'timeout', string[]>;
  /** It may be sent only when there are no errors. */
  call: CreateCall;
  /** What the graph will start with. */
  schema: GraphSchema;
}

function broken(form: z.ZodType, value: string, what: string): string[] {
  return form.safeParse(value).error?.issues.map(({ message }) => `The ${what} ${message}.`) ?? [];
}

export function checkDraft(cluster: string, draft: Draft): CheckedDraft {
  const { name, space, template, backend, mode, wait } = draft;
  const schema = readJson(draft.schema, schemaPatch, 'schema');
  const config = readJson(draft.config, graphConfig, 'config');
  const usual = backend === BLANK_DRAFT.backend && mode === BLANK_DRAFT.mode;
  // An engine that keeps its own indexes refuses any backend, so the default goes unsaid.
  const index = usual ? undefined : backend === BLANK_DRAFT.backend ? { mode } : { backend, mode };
  const body = { template, schema: schema.value, config: config.value, index };
  const merged = specSchema(body);
  const tooLarge = new Blob([JSON.stringify(body)]).size > limits.bodyBytes;
  const waits = wait !== 'none';
  return {
    errors: {
      name: name ? broken(newGraphName, name, 'name') : ['Give the graph a name.'],
      space: broken(spaceName, space, 'graph space'),
      schema: [
        ...schema.errors,
        ...describeErrors(merged.errors),
        ...(tooLarge
          ? [`The schema and settings must fit in ${limits.bodyBytes / 1024} KiB.`]
          : []),
      ],
      config: config.errors,
      timeout: waits ? broken(timeout, draft.timeout, 'timeout') : [],
    },
    call: {
      params: { cluster, space, name },
      query: { wait, timeout: waits ? draft.timeout : undefined },
      body: Object.values(body).some(Boolean) ? body : undefined,
    },
    schema: merged.errors.length ? specSchema({ template }).schema : merged.schema,
  };
}
