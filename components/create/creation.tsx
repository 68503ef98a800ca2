import Link from 'next/link';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { isProblem } from '../../server/contract/api/problem.ts';
import type { GraphView } from '../../server/contract/state/views.ts';
import { addressOf } from '../data/address.ts';
import { useRead } from '../data/use-read.ts';
import { RetryNow } from '../graphs/retry-now.tsx';
import { Button, buttonClass } from '../ui/button.tsx';
import { Callout, EngineMessage } from '../ui/callout.tsx';
import { countOf } from '../ui/format.ts';
import { CreationTimeline } from './creation-timeline.tsx';
import type { CreateCall } from './draft.ts';
import { stepsOf } from './steps.ts';

interface Props {
  call: CreateCall;
  /** How the call was answered, once it has been. */
  answer: GraphView | undefined;
  error: Error | null;
  onEdit: () => void;
  onAnother: () => void;
}

function focusOnArrival(element: HTMLElement | null): void {
  element?.focus();
}

/** Follows a create that was sent. The graph's own state leads: it goes on after the call's wait ends. */
export function Creation({ call, answer, error, onEdit, onAnother }: Props): ReactNode {
  const { cluster, name } = call.params;
  const read = useRead('getGraph', { params: call.params });
  const gone = isProblem(read.error, 'not-found');
  // These answers mean that no create began: a graph of this name is someone else's.
  const rejected = isProblem(
    error,
    'bad-input',
    'forbidden',
    'not-found',
    'conflict',
    'observed',
    'too-large',
  );
  const answered = answer ?? (isProblem(error) ? error.problem.graph : undefined);
  // Only the uid tells this create's events from an earlier one's, and a rollback takes it away.
  const [seenUid, setSeenUid] = useState<string>();
  if (!seenUid && read.isSuccess) setSeenUid(read.data.uid);
  const uid = answered?.uid ?? seenUid;
  const graph = !gone && read.data?.uid === uid ? read.data : undefined;

  const events = useRead(
    'listEvents',
    { query: { cluster, graph: uid, kind: 'graph' } },
    { enabled: uid !== undefined },
  );
  const history = events.data?.items.toReversed() ?? [];
  const steps = stepsOf(history);
  const refused =
    isProblem(error, 'engine-refused') || steps.some(({ name }) => name === 'rollBack');

  const edit = (
    <Button look="primary" onClick={onEdit}>
      Edit and resend
    </Button>
  );
  const open = (
    <Link href={addressOf.graph(cluster, call.params)} className={buttonClass('primary')}>
      Open graph
    </Link>
  );

  function outcome(): ReactNode {
    if (refused) {
      const words =
        answered?.status.error ??
        events.data?.items.find(
          ({ type }) => type === 'graph.failed' || type === 'graph.rolledBack',
        )?.message ??
        error?.message;
      return (
        <Callout tone="bad" title={`The engine refused to create ${name}`} actions={edit}>
          {words && <EngineMessage>{words}</EngineMessage>}
        </Callout>
      );
    }
    if (error && (rejected || !uid)) {
      return (
        <Callout
          tone="bad"
          title={rejected ? `${name} was not created` : 'The create was not confirmed'}
          actions={edit}
        >
          {error.message}
        </Callout>
      );
    }
    if (history.some(({ type }) => type === 'graph.dropping' || type === 'graph.dropped')) {
      return <Callout tone="neutral" title={`${name} has since been dropped`} actions={edit} />;
    }
    const status = graph?.status;
    if (status && status.total > 0 && status.ready === status.total && status.state !== 'PENDING') {
      return (
        <Callout
          tone="good"
          title={`${name} is ready on ${countOf(status.ready, 'replica')}`}
          actions={
            <>
              <Button onClick={onAnother}>Create another</Button>
              {open}
            </>
          }
        />
      );
    }
    if (status?.state === 'FAILED' && graph?.publishedAt) {
      return (
        <Callout
          tone="bad"
          title={`${name} is ready on only ${status.ready} of ${countOf(status.total, 'replica')}`}
          actions={
            <>
              <RetryNow of={call.params} />
              {open}
            </>
          }
        >
          The graph stays. Ready replicas serve it, and the others go on trying.
        </Callout>
      );
    }
    return (
      <Callout
        tone={error ? 'warn' : 'busy'}
        title={`Creating ${name}`}
        actions={(answer ?? error) && open}
      >
        {error?.message ??
          (answer
            ? 'The wait is over, and the create goes on.'
            : 'It goes on if you leave this page.')}
      </Callout>
    );
  }

  return (
    // The form that held the focus is gone.
    <div ref={focusOnArrival} tabIndex={-1} className="max-w-3xl space-y-4 outline-none">
      {outcome()}
      {!rejected && (uid ?? !error) && <CreationTimeline steps={steps} status={graph?.status} />}
      {events.error && (
        <Callout tone="warn" title="Could not load the steps">
          {events.error.message}
        </Callout>
      )}
    </div>
  );
}
