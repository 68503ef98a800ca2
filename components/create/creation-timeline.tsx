import { Circle, CircleCheck, CircleX, LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import type { BindingStatus, GraphStatus } from '../../server/contract/state/status.ts';
import { useIsOld } from '../data/age.tsx';
import { BindingBadge } from '../graphs/binding-badge.tsx';
import { EngineMessage } from '../ui/callout.tsx';
import { countOf, formatLatency } from '../ui/format.ts';
import { ReplicaLink } from '../ui/links.tsx';
import { Tag } from '../ui/state-badge.tsx';
import { Due } from '../ui/time.tsx';
import type { Step } from './steps.ts';

const STEP_WORDS = {
  reserve: ['Reserve the name', 'No other create can take it.'],
  prepare: ['Prepare storage and schema', 'One replica does this for the whole cluster.'],
  publish: ['Publish', 'Every replica is told of the graph.'],
  bind: [
    'Bind and prove on each replica',
    'A replica is ready once a real query on it has succeeded.',
  ],
  rollBack: ['Roll back', 'What was made is removed, and the name is set free.'],
};

const MARKS = {
  waiting: [Circle, 'text-edge'],
  running: [LoaderCircle, 'text-accent motion-safe:animate-spin'],
  done: [CircleCheck, 'text-good'],
  failed: [CircleX, 'text-bad'],
} as const;

function Elapsed({ from, to }: { from: string | undefined; to: string | undefined }): ReactNode {
  if (!from || !to) return null;
  return (
    <time
      dateTime={to}
      title={to}
      className="ml-auto text-xs font-normal whitespace-nowrap text-muted"
    >
      +{formatLatency(Date.parse(to) - Date.parse(from))}
    </time>
  );
}

function ReplicaProgress({
  binding,
  start,
}: {
  binding: BindingStatus;
  start: string | undefined;
}): ReactNode {
  const { id, state, counted, error, attempts, nextTryAt, since } = binding;
  return (
    <li className="space-y-1.5 px-3 py-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <span className="min-w-24">
          <ReplicaLink id={id} />
        </span>
        <BindingBadge binding={binding} />
        {!counted && <Tag>Not waited for</Tag>}
        {nextTryAt && (
          <span className="text-xs text-muted">
            {countOf(attempts, 'attempt')}, next <Due at={nextTryAt} />
          </span>
        )}
        {state === 'READY' && <Elapsed from={start} to={since} />}
      </div>
      {error && <EngineMessage>{error}</EngineMessage>}
    </li>
  );
}

export function CreationTimeline({
  steps,
  status,
}: {
  steps: Step[];
  status: GraphStatus | undefined;
}): ReactNode {
  const old = useIsOld();
  const start = steps[0]?.at;
  return (
    <ol aria-label="Steps" className="card p-5">
      {steps.map(({ name, state: reached, at, events }) => {
        const state =
          name === 'bind' && reached === 'running' && status?.state === 'FAILED'
            ? 'failed'
            : reached;
        const [Mark, colour] = MARKS[state];
        return (
          <li key={name} className="group flex gap-3">
            <div className="flex flex-col items-center gap-1 pb-1">
              <Mark className={`size-5 ${old ? 'text-muted' : colour}`} />
              <div className="w-px flex-1 bg-line group-last:hidden" />
            </div>
            <div className="min-w-0 flex-1 pb-5 group-last:pb-0">
              <p
                className={`flex items-baseline gap-3 font-medium ${state === 'waiting' ? 'text-muted' : ''}`}
              >
                {STEP_WORDS[name][0]}
                <span className="sr-only">: {state}</span>
                <Elapsed from={start} to={at} />
              </p>
              {!events.length && <p className="text-muted">{STEP_WORDS[name][1]}</p>}
              {events.map(({ id, message }) => (
                <p key={id} className="text-muted wrap-anywhere">
                  {message}
                </p>
              ))}
              {name === 'bind' && state !== 'waiting' && status && (
                <ul aria-label="Replicas" className="mt-2.5 divide-y rounded-md border">
                  {status.replicas.map((binding) => (
                    <ReplicaProgress key={binding.id} binding={binding} start={start} />
                  ))}
                </ul>
              )}
            </div>
          </li>
        );
      })}
    </ol>
  );
}
