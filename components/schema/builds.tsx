import { Check, LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { BUILD_STEPS, DROP_STEPS, operationState } from '../../server/contract/operation.ts';
import type { IndexStep, IndexWork } from '../../server/contract/operation.ts';
import { progressInWords } from '../../server/contract/state/operation-words.ts';
import type { GraphView, OperationView } from '../../server/contract/state/views.ts';
import { OperatorOnly } from '../access/role.tsx';
import { api } from '../data/api.ts';
import { useRead } from '../data/use-read.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { inWords } from '../ui/format.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { Ago } from '../ui/time.tsx';

const OPEN = operationState.options.filter((state) => state !== 'ended').join();

function stepsOf({ goal, stopped, again }: IndexWork): readonly IndexStep[] {
  if (stopped) return again ? ['stopping', 'enabling'] : ['stopping', ...DROP_STEPS];
  return goal === 'build' ? BUILD_STEPS : DROP_STEPS;
}

function Build({ operation, index }: { operation: OperationView; index: IndexWork }): ReactNode {
  const { id, cluster, actor, askedAt, error, status, waitsFor } = operation;
  const { name, goal, stopped, done, total } = index;
  const steps = stepsOf(index);
  const now = Math.max(0, steps.indexOf(index.step));
  const title = `${stopped ? 'Stopping the build of' : goal === 'build' ? 'Building' : 'Dropping'} ${name}`;
  const note =
    error ??
    stopped?.problem?.detail ??
    (status.state !== 'running' && waitsFor && `Waits, as ${waitsFor}.`);
  return (
    <article aria-label={title} className="space-y-2 px-4 py-3 not-first:border-t">
      <div className="flex min-h-8 flex-wrap items-center gap-x-4">
        <h3 className="font-medium wrap-anywhere">{title}</h3>
        <p className="flex-1 text-xs text-muted">
          Asked <Ago at={askedAt} /> by {actor}
        </p>
        {goal === 'build' && !stopped && index.step !== 'enabling' && (
          <OperatorOnly>
            <FormDialog
              trigger={<Button>Cancel the build</Button>}
              title={`Cancel the build of ${name}?`}
              description={
                index.again
                  ? 'The index stays as it was.'
                  : 'What it has made so far is taken away. The graph’s data stays as it is.'
              }
              submit="Stop and undo"
              look="danger"
              run={() => api.cancelOperation({ params: { cluster, id } })}
              done={`The build of ${name} is being stopped.`}
            />
          </OperatorOnly>
        )}
      </div>
      <ol className="flex flex-wrap gap-x-5 gap-y-1">
        {steps.map((step, place) => (
          <li
            key={step}
            aria-current={place === now ? 'step' : undefined}
            className={`flex items-center gap-1.5 ${place === now ? 'font-medium text-accent' : 'text-muted'}`}
          >
            {place < now && <Check />}
            {place === now && <LoaderCircle className="motion-safe:animate-spin" />}
            {inWords(step)}
          </li>
        ))}
      </ol>
      {total !== null && (
        <div
          role="progressbar"
          aria-label={inWords(index.step)}
          aria-valuenow={Math.min(done, total)}
          aria-valuemax={total}
          className="h-1.5 overflow-hidden rounded-full bg-sunken"
        >
          <div
            className="h-full bg-accent"
            style={{ width: `${Math.min(100, (100 * done) / (total || 1))}%` }}
          />
        </div>
      )}
      <p className="min-h-5 text-muted tabular-nums wrap-anywhere">
        {[progressInWords(operation), note].filter(Boolean).join('. ') ||
          'The engine does not say how far this step is.'}
      </p>
    </article>
  );
}

/** The graph's open index operations, as they go. */
export function Builds({ graph: { cluster, space, name } }: { graph: GraphView }): ReactNode {
  const query = useRead('listOperations', {
    params: { cluster },
    query: { space, name, kind: 'index', state: OPEN, limit: 20 },
  });
  if (!query.data?.items.length) return null;
  return (
    <Panel
      title="Index builds"
      aside={
        query.data.next && (
          <span className="text-xs text-muted">The newest 20 of {query.data.total}</span>
        )
      }
    >
      <Loaded query={query} what="the index builds">
        {({ items }) =>
          items.map((one) => one.index && <Build key={one.id} operation={one} index={one.index} />)
        }
      </Loaded>
    </Panel>
  );
}
