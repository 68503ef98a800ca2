import { Pencil } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { DURATION_RULE, formatDuration, parseDuration } from '../../server/contract/duration.ts';
import type { GraphName } from '../../server/contract/names.ts';
import { settingsInForce } from '../../server/contract/queries/guards.ts';
import type { Guards } from '../../server/contract/queries/guards.ts';
import { OperatorOnly } from '../access/role.tsx';
import { api } from '../data/api.ts';
import { useCluster } from '../data/cluster.ts';
import { useRead } from '../data/use-read.ts';
import { Button } from '../ui/button.tsx';
import { Field, Select } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { nameOfGraph } from '../ui/format.ts';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { Clock } from '../ui/time.tsx';
import { useAction } from '../ui/use-action.ts';

interface Props {
  graph: GraphName | undefined;
  guards: Guards;
}

const SPARE = { 'not set': null, on: true, off: false };

function typedOf({
  deadlineMs,
  concurrency,
  spareThread,
}: Guards): Record<'deadline' | 'cap' | 'spare', string> {
  return {
    deadline: deadlineMs ? formatDuration(deadlineMs) : '',
    cap: String(concurrency ?? ''),
    spare: spareThread === null ? 'not set' : spareThread ? 'on' : 'off',
  };
}

function EditGuards({ graph, guards }: Props): ReactNode {
  const cluster = useCluster().name;
  const [was, setWas] = useState(typedOf(guards));
  const [typed, setTyped] = useState(was);
  const [deadline, cap] = [typed.deadline.trim(), typed.cap.trim()];
  // Only what was changed here is sent, so another operator's change to the rest stays.
  const body = {
    ...(deadline !== was.deadline && { deadlineMs: deadline ? parseDuration(deadline) : null }),
    ...(cap !== was.cap && { concurrency: cap ? Number(cap) : null }),
    ...(typed.spare !== was.spare && { spareThread: SPARE[typed.spare as keyof typeof SPARE] }),
  };
  const deadlineErrors = Number.isNaN(body.deadlineMs) ? [`It ${DURATION_RULE}.`] : [];
  const capErrors = /^\d*$/.test(cap) ? [] : ['It must be a whole number.'];
  return (
    <FormDialog
      trigger={<Button icon={Pencil}>Change</Button>}
      title={`Guards for ${graph ? nameOfGraph(graph) : 'each graph'}`}
      description={`They hold at once. An empty field ${graph ? 'takes the cluster’s value' : 'sets no limit'}.`}
      submit="Save guards"
      valid={!deadlineErrors.length && !capErrors.length}
      onOpen={() => {
        setWas(typedOf(guards));
        setTyped(typedOf(guards));
      }}
      run={() => api.setGuards({ params: { cluster }, query: graph, body })}
      done="The guards are saved."
    >
      <Field
        label="Deadline"
        placeholder="10s"
        value={typed.deadline}
        errors={deadlineErrors}
        hint="The engine ends a Gremlin query then. Any other request is answered, and runs on."
        onChange={(deadline) => setTyped({ ...typed, deadline })}
      />
      <Field
        label="Requests at once"
        value={typed.cap}
        errors={capErrors}
        hint="More wait at the gateway."
        onChange={(cap) => setTyped({ ...typed, cap })}
      />
      <Select
        label="Keep a thread of each server from slow requests"
        value={typed.spare}
        choices={Object.keys(SPARE)}
        onChange={(spare) => setTyped({ ...typed, spare })}
      />
    </FormDialog>
  );
}

function Block({
  graph,
  block: { digest, shape, by, at },
}: {
  graph: GraphName | undefined;
  block: Guards['blocked'][number];
}): ReactNode {
  const params = { cluster: useCluster().name, digest };
  const unblock = useAction(
    () => api.unblockDigest({ params, query: graph }),
    () => `Unblocked ${digest}.`,
  );
  return (
    <li className="flex items-center gap-3 px-4 py-2">
      <div className="min-w-0 flex-1 text-xs wrap-anywhere">
        <code>{shape ?? digest}</code>
        <p className="text-muted">
          {digest}, on {graph ? nameOfGraph(graph) : 'every graph'}, by {by}, <Clock at={at} />
        </p>
      </div>
      <OperatorOnly>
        <Button disabled={unblock.isPending} onClick={() => unblock.mutate()}>
          Unblock
        </Button>
      </OperatorOnly>
    </li>
  );
}

export function GuardsView({ graph }: Pick<Props, 'graph'>): ReactNode {
  const cluster = useCluster();
  const params = { cluster: cluster.name };
  const own = useRead('getGuards', { params, query: graph });
  const all = useRead('listGuardedGraphs', { params }, { enabled: !graph });
  const graphs = graph
    ? own.data
      ? [{ ...graph, guards: own.data }]
      : []
    : (all.data?.items ?? []);
  const blocks = [
    ...(cluster.guards?.blocked ?? []).map((block) => ({ graph: undefined, block })),
    ...graphs.flatMap(({ space, name, guards }) =>
      guards.blocked.map((block) => ({ graph: { space, name }, block })),
    ),
  ];
  const row = (of: GraphName | undefined, guards: Guards): ReactNode => {
    const { deadlineMs, concurrency, spareThread } = settingsInForce(cluster, { guards });
    const name = of ? nameOfGraph(of) : 'Each graph';
    return (
      <li key={name} className="flex flex-wrap items-center gap-x-6 gap-y-1 px-4 py-2">
        <span className="w-40 font-medium wrap-anywhere">{name}</span>
        <span className="flex-1 basis-64">
          {deadlineMs ? `A deadline of ${formatDuration(deadlineMs)}` : 'The engine’s own deadline'}
          ; {concurrency ? `${concurrency} at once` : 'no cap'};{' '}
          {spareThread ? 'a thread is kept for other graphs' : 'it may take every thread'}.
        </span>
        <OperatorOnly>
          <EditGuards graph={of} guards={guards} />
        </OperatorOnly>
      </li>
    );
  };
  const panels = (guards: Guards): ReactNode => (
    <>
      <Panel title="Limits">
        <ul className="divide-y">
          {!graph && row(undefined, guards)}
          {graphs.map(({ space, name, guards }) => row({ space, name }, guards))}
        </ul>
      </Panel>
      <Panel title="Blocked digests">
        {blocks.length ? (
          <ul className="divide-y">
            {blocks.map((one) => (
              <Block key={`${one.graph && nameOfGraph(one.graph)} ${one.block.digest}`} {...one} />
            ))}
          </ul>
        ) : (
          <Empty title="None is blocked">Block one from Running now or Digests.</Empty>
        )}
      </Panel>
    </>
  );
  return (
    <Loaded query={own} what="the guards">
      {(guards) =>
        graph ? (
          panels(guards)
        ) : (
          <Loaded query={all} what="the graphs’ guards">
            {() => panels(guards)}
          </Loaded>
        )
      }
    </Loaded>
  );
}
