import { useMutation, useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useDeferredValue, useMemo, useState } from 'react';
import type { ReactNode } from 'react';
import { toYaml } from '../../server/contract/files/schema-text.ts';
import { mergeSchema } from '../../server/contract/schema/merge.ts';
import { planSchema } from '../../server/contract/schema/plan.ts';
import type { GraphSchema } from '../../server/contract/schema/schema.ts';
import { asDeclared } from '../../server/contract/schema/tidy.ts';
import type { GraphView } from '../../server/contract/state/views.ts';
import { dialectOf } from '../../server/engines/list.ts';
import { addressOf } from '../data/address.ts';
import { api } from '../data/api.ts';
import { useCluster, useObserveReason } from '../data/cluster.ts';
import { useRead } from '../data/use-read.ts';
import { OperatorPage } from '../graphs/operator-page.tsx';
import { Button } from '../ui/button.tsx';
import { CallError, Callout } from '../ui/callout.tsx';
import { Empty, EmptyCard, Loaded } from '../ui/loaded.tsx';
import { useNotify } from '../ui/notices.tsx';
import { Panel } from '../ui/panel.tsx';
import { useDraft } from '../ui/use-draft.ts';
import { checkSchema } from './check.ts';
import { SchemaDiagram } from './diagram.tsx';
import { Difference } from './generations.tsx';
import { SchemaEditor } from './schema-editor.tsx';
import { PlanSteps } from './steps.tsx';

/** A plan is asked for once typing has paused for this long. */
const PAUSE_MS = 300;

function paused(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, PAUSE_MS)).then(() =>
    signal.throwIfAborted(),
  );
}

function textOf(schema: GraphSchema): string {
  const declared = asDeclared(schema);
  return Object.keys(declared).length ? toYaml(declared) : '';
}

function Editor({ graph, current }: { graph: GraphView; current: GraphSchema }): ReactNode {
  const { cluster, space, name, uid, generation } = graph;
  const dialect = dialectOf(useCluster().engine);
  const [draft, setDraft] = useDraft<{ text: string; generation: number }>(`schema ${uid}`);
  const [prune, setPrune] = useState(false);
  const text = useMemo(() => draft?.text ?? textOf(current), [draft, current]);
  const judged = useDeferredValue(text);
  const { value: schema, mistakes } = useMemo(
    () => checkSchema(judged, (asked) => planSchema(current, asked, dialect, prune).errors),
    [judged, current, dialect, prune],
  );
  // The picture stays as it was while the text cannot be read.
  const [read, setRead] = useState({ schema, whole: current });
  if (schema && schema !== read.schema) setRead({ schema, whole: mergeSchema({}, schema).schema });

  const sound = schema !== undefined && !mistakes.length;
  const plan = useQuery({
    queryKey: ['planGraphs', uid, generation, judged, prune],
    enabled: sound,
    gcTime: 0,
    async queryFn({ signal }) {
      await paused(signal);
      const body = { graphs: [{ space, name, schema }], prune };
      return (await api.planGraphs({ params: { cluster }, body, signal })).graphs[0];
    },
  });
  const latest = useRead('listGenerations', {
    params: { cluster, space, name },
    query: { limit: 1 },
  }).data?.items[0];
  const [router, notify] = [useRouter(), useNotify()];
  const apply = useMutation({
    // It is refused if the graph has changed since the plan that is shown.
    mutationFn: () =>
      api.applyGraphs({
        params: { cluster },
        body: {
          graphs: [{ space, name, schema, basedOn: plan.data?.generation ?? undefined }],
          prune,
        },
      }),
    onSuccess() {
      setDraft(undefined);
      notify({ text: `The schema of ${name} is being changed.` });
      router.push(addressOf.graph(cluster, graph));
    },
  });
  const steps =
    (sound &&
      judged === text &&
      plan.data?.steps.filter(({ action }) => prune || action !== 'remove')) ||
    [];
  const deletes = steps.some(({ cost }) => cost === 'delete');
  const blocked = useObserveReason();

  return (
    <div className="grid items-start gap-4 lg:grid-cols-2">
      <div className="card min-w-0 space-y-3 p-4">
        {draft && draft.generation !== generation && (
          <Callout
            tone="warn"
            title={`${latest?.actor ?? 'Somebody'} has changed the schema since you began`}
          >
            <p>
              It is now at generation {generation}. The plan compares your text with that, and you
              can still apply it.
            </p>
            <Difference
              key={generation}
              graph={graph}
              generation={generation}
              since={draft.generation}
            />
          </Callout>
        )}
        <SchemaEditor
          value={text}
          onChange={(typed) =>
            setDraft({ text: typed, generation: draft?.generation ?? generation })
          }
          mistakes={mistakes}
          schema={read.whole}
          height="h-[60vh]"
          hint="The whole schema, as YAML or JSON. Ctrl+Space shows what can come next."
        />
        <Button disabled={!draft} onClick={() => setDraft(undefined)}>
          Start again from the graph’s schema
        </Button>
      </div>
      <div className="min-w-0 space-y-4">
        <Panel title="Diagram">
          {Object.keys({ ...read.whole.vertices, ...read.whole.edges }).length ? (
            <SchemaDiagram schema={read.whole} />
          ) : (
            <Empty title="There is no label yet" />
          )}
        </Panel>
        <Panel title="Plan">
          {sound ? (
            <Loaded query={plan} what="the plan">
              {(found) =>
                found?.steps.length ? (
                  <PlanSteps steps={found.steps} prune={prune} />
                ) : (
                  <Empty title="The graph has this schema already" />
                )
              }
            </Loaded>
          ) : (
            <Empty
              title={mistakes.length ? 'The schema has a mistake' : 'Nothing is written yet'}
            />
          )}
          <div className="space-y-3 border-t px-4 py-3">
            <CallError error={apply.error} />
            <div className="flex flex-wrap items-center justify-between gap-2">
              <label className="flex items-center gap-2">
                <input
                  type="checkbox"
                  checked={prune}
                  onChange={() => setPrune(!prune)}
                  className="size-4 accent-accent"
                />
                Prune: remove what the text lacks
              </label>
              <Button
                look={deletes ? 'danger' : 'primary'}
                blocked={blocked}
                disabled={!steps.length || apply.isPending}
                onClick={() => apply.mutate()}
              >
                {deletes ? 'Apply, and delete data' : 'Apply'}
              </Button>
            </div>
          </div>
        </Panel>
      </div>
    </div>
  );
}

export function EditSchema(): ReactNode {
  return (
    <OperatorPage title="Edit schema" refusal="Only an operator can change a schema">
      {(graph) =>
        graph.schema ? (
          <Editor key={graph.uid} graph={graph} current={graph.schema} />
        ) : (
          <EmptyCard title="No replica has reported the schema yet" />
        )
      }
    </OperatorPage>
  );
}
