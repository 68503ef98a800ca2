import { useMemo, useState } from 'react';
import type { ReactNode } from 'react';
import { HIDDEN } from '../../server/contract/schema/spec.ts';
import { templateName, templates } from '../../server/contract/schema/templates.ts';
import type { WaitLevel } from '../../server/contract/state/wait.ts';
import { dialectOf } from '../../server/engines/list.ts';
import { useSession } from '../access/session.tsx';
import { origin } from '../data/api.ts';
import { useCluster, useObserveReason } from '../data/cluster.ts';
import { useRead } from '../data/use-read.ts';
import { SchemaDiagram } from '../schema/diagram.tsx';
import { SchemaEditor } from '../schema/schema-editor.tsx';
import { PlanSteps } from '../schema/steps.tsx';
import { Button } from '../ui/button.tsx';
import { CodeBlock, CopyButton } from '../ui/copy.tsx';
import { Field } from '../ui/field.tsx';
import { inWords } from '../ui/format.ts';
import { Empty } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { ChoiceCards } from './choice-cards.tsx';
import { curlFor } from './curl.ts';
import { checkDraft } from './draft.ts';
import type { CreateCall, Draft } from './draft.ts';
import { IndexChoices } from './index-choices.tsx';

const TEMPLATES = [
  { value: undefined, label: 'None', description: 'Start empty, or from your own schema' },
  ...templateName.options.map((value) => ({
    value,
    label: inWords(value),
    description: templates[value].description,
  })),
];

const WAITS: { value: WaitLevel; label: string; description: string }[] = [
  { value: 'all', label: 'All replicas', description: 'Any server can then be queried' },
  { value: 'quorum', label: 'A quorum', description: 'A majority of the live replicas' },
  { value: 'one', label: 'One replica', description: 'Enough to query through the gateway' },
  { value: 'none', label: 'Nothing', description: 'Answer once the name is reserved' },
];

const SCHEMA_EXAMPLE = `properties:
  name: text
vertices:
  person: {properties: [name], key: [name]}
edges:
  knows: {from: person, to: person}`;

function Curl({ call }: { call: CreateCall }): ReactNode {
  const curl = curlFor(
    origin,
    {
      ...call,
      params: { ...call.params, name: call.params.name || 'NAME' },
    },
    Boolean(useSession().session?.name),
  );
  return (
    <Panel title="The same call with curl" aside={<CopyButton text={curl} what="the command" />}>
      <CodeBlock>{curl}</CodeBlock>
      {curl.includes(HIDDEN) && (
        <p className="border-t px-4 py-2 text-xs text-muted">
          Secrets are left out: replace each {HIDDEN} before you run it.
        </p>
      )}
    </Panel>
  );
}

interface Props {
  draft: Draft;
  onChange: (draft: Draft) => void;
  onSend: (call: CreateCall) => void;
}

export function CreateForm({ draft, onChange, onSend }: Props): ReactNode {
  const { name: cluster, engine } = useCluster();
  const blocked = useObserveReason();
  const [tried, setTried] = useState(false);
  const { errors, mistakes, call, schema, steps } = useMemo(
    () => checkDraft(cluster, dialectOf(engine), draft),
    [cluster, engine, draft],
  );
  // The picture stays as it was while the text has a mistake.
  const [drawn, setDrawn] = useState(schema);
  if (!mistakes.length && drawn !== schema) setDrawn(schema);
  const spaces = useRead('listSpaces', { params: { cluster } }).data?.items.map(({ name }) => name);
  const wellNamed = !errors.name.length && !errors.space.length;
  const namesake = useRead('getGraph', { params: call.params }, { enabled: wellNamed });
  const taken = namesake.isSuccess
    ? [
        namesake.data.publishedAt && namesake.data.status.state !== 'DROPPING'
          ? `A graph named ${draft.name} exists already.`
          : `The name ${draft.name} is held by a create or a drop that is under way.`,
      ]
    : [];

  function bind<K extends keyof Draft>(
    key: K,
  ): { value: Draft[K]; onChange: (value: Draft[K]) => void } {
    return { value: draft[key], onChange: (value) => onChange({ ...draft, [key]: value }) };
  }

  return (
    <div className="grid items-start gap-4 lg:grid-cols-[3fr_2fr]">
      <form
        aria-label="New graph"
        className="card"
        onSubmit={(event) => {
          event.preventDefault();
          if (blocked) return;
          setTried(true);
          if (!taken.length && !Object.values(errors).flat().length) return onSend(call);
          event.currentTarget
            .querySelector<HTMLElement>(draft.name ? '[aria-invalid=true]' : 'input')
            ?.focus();
        }}
      >
        <div className="space-y-4 p-4">
          <div className="grid gap-4 sm:grid-cols-[2fr_1fr]">
            <Field
              label="Name"
              autoFocus
              {...bind('name')}
              errors={draft.name || tried ? [...errors.name, ...taken] : []}
              hint="Lower-case letters, digits and underscores."
            />
            <Field
              label="Graph space"
              {...bind('space')}
              errors={errors.space}
              suggestions={spaces}
            />
          </div>
          <ChoiceCards legend="Template" {...bind('template')} choices={TEMPLATES} />
          <SchemaEditor
            {...bind('schema')}
            mistakes={mistakes}
            schema={schema}
            example={SCHEMA_EXAMPLE}
            height="h-56"
            hint="Optional YAML or JSON, added to the template and applied before any replica serves the graph."
          />
          <Field
            label="Engine settings"
            rows={2}
            placeholder={'{ "name": "value" }'}
            {...bind('config')}
            errors={errors.config}
            hint="Optional YAML or JSON, passed to the engine as the graph’s configuration."
          />
          <IndexChoices backend={bind('backend')} mode={bind('mode')} />
          <ChoiceCards legend="Wait for" {...bind('wait')} choices={WAITS} />
          {draft.wait !== 'none' && (
            <div className="sm:w-1/2">
              <Field
                label="Timeout"
                {...bind('timeout')}
                errors={errors.timeout}
                hint="The create goes on after the wait ends."
              />
            </div>
          )}
        </div>
        <div className="sticky bottom-0 flex justify-end rounded-b-lg border-t bg-surface px-4 py-3">
          <Button type="submit" look="primary" blocked={blocked}>
            Create graph
          </Button>
        </div>
      </form>
      <div className="min-w-0 space-y-4 lg:sticky lg:top-4">
        <Panel title="It will start with">
          <SchemaDiagram schema={drawn} />
          {steps.length ? (
            <PlanSteps steps={steps} prune={false} />
          ) : (
            <Empty title={mistakes.length ? 'The schema has a mistake' : 'The schema is empty'} />
          )}
        </Panel>
        {errors.schema.length + errors.config.length ? (
          <Panel title="The same call with curl">
            <Empty title="It is shown once the mistakes are mended" />
          </Panel>
        ) : (
          <Curl call={call} />
        )}
      </div>
    </div>
  );
}
