import { RotateCw } from 'lucide-react';
import { useEffect } from 'react';
import type { ReactNode } from 'react';
import { indexParams, shownElement } from '../../server/contract/indexes/status.ts';
import type { DeadLetter, IndexView } from '../../server/contract/indexes/status.ts';
import { OperatorOnly } from '../access/role.tsx';
import { api } from '../data/api.ts';
import { useObserveReason } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import { Button } from '../ui/button.tsx';
import { EngineMessage } from '../ui/callout.tsx';
import { AllClear } from '../ui/loaded.tsx';
import { PagedList } from '../ui/paged-list.tsx';
import { Panel } from '../ui/panel.tsx';
import { Ago } from '../ui/time.tsx';
import { useAction } from '../ui/use-action.ts';
import { IndexAction } from './index-controls.tsx';

interface Props {
  index: IndexView;
  letter: DeadLetter;
  gone: boolean;
}

function Letter({ index, letter: { element, reason, queuedAt }, gone }: Props): ReactNode {
  const retry = useAction(
    () => api.retryIndex({ params: indexParams(index), body: { elements: [element] } }),
    () => 'The element is queued again.',
  );
  return (
    <li className="flex items-start gap-3 py-2.5 pr-2 pl-4">
      <div className="min-w-0 flex-1 space-y-1.5">
        <p className="flex flex-wrap items-baseline gap-x-3 text-xs">
          <code className={`font-medium wrap-anywhere ${gone ? 'line-through' : ''}`}>
            {shownElement(index, element)}
          </code>
          <span className="text-muted">
            Queued <Ago at={queuedAt} />
          </span>
        </p>
        <EngineMessage>{reason}</EngineMessage>
      </div>
      <OperatorOnly>
        <Button
          look="quiet"
          icon={RotateCw}
          aria-label={`Retry ${shownElement(index, element)}`}
          blocked={useObserveReason()}
          disabled={gone || retry.isPending}
          onClick={() => retry.mutate()}
        >
          Retry
        </Button>
      </OperatorOnly>
    </li>
  );
}

export function DeadLetters({ index }: { index: IndexView }): ReactNode {
  const paged = usePaged('listDeadLetters', { params: indexParams(index) }, 10);
  const { data, refetch } = paged.query;
  const { deadLetters, at } = index;
  const behind = data !== undefined && data.total !== deadLetters;
  // No event tells of a dead letter: the count on the watch does.
  useEffect(() => {
    if (behind) void refetch({ cancelRefetch: false });
  }, [behind, at, refetch]);
  return (
    <Panel
      title="Dead letters"
      aside={deadLetters > 0 && <IndexAction index={index} action="retryIndex" />}
    >
      <PagedList
        paged={paged}
        what="the dead letters"
        keyOf={({ element }) => element}
        empty={<AllClear>The index has refused nothing</AllClear>}
      >
        {(rows) => (
          <ul className="divide-y">
            {rows.map(({ key, item, gone }) => (
              <Letter key={key} index={index} letter={item} gone={gone} />
            ))}
          </ul>
        )}
      </PagedList>
    </Panel>
  );
}
