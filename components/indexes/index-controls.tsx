import {
  ArrowLeftRight,
  Pause,
  Play,
  RotateCw,
  ScanSearch,
  ShieldCheck,
  Wrench,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useEffect, useState } from 'react';
import { driftOf, indexParams } from '../../server/contract/indexes/status.ts';
import type { IndexView } from '../../server/contract/indexes/status.ts';
import type { GraphName } from '../../server/contract/names.ts';
import { useCanOperate } from '../access/role.tsx';
import { api } from '../data/api.ts';
import { useCluster, useObserveReason } from '../data/cluster.ts';
import { Button } from '../ui/button.tsx';
import type { Look } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { useAction } from '../ui/use-action.ts';
import { MODE_WORDS } from './figures.ts';

const ACTIONS = {
  pauseIndex: { label: 'Pause', icon: Pause, done: 'Paused' },
  resumeIndex: { label: 'Resume', icon: Play, done: 'Resumed' },
  retryIndex: { label: 'Retry all', icon: RotateCw, done: 'Retrying the dead letters of' },
  verifyIndex: { label: 'Verify', icon: ScanSearch, done: 'Verifying' },
  repairIndex: { label: 'Repair', icon: Wrench, done: 'Repairing' },
  protectIndex: { label: 'Turn the log on', icon: ShieldCheck, done: 'Turning the log on for' },
};
type Action = keyof typeof ACTIONS;

function run(action: Action, index: IndexView): Promise<unknown> {
  return api[action]({ params: indexParams(index), body: undefined });
}

interface ButtonProps {
  action: Action;
  subject: string;
  call: () => Promise<unknown>;
  look?: Look;
  blocked?: string;
  disabled?: boolean;
}

function ActionButton({ action, subject, call, look, blocked, disabled }: ButtonProps): ReactNode {
  const { label, icon, done } = ACTIONS[action];
  const observed = useObserveReason();
  const { isPending, mutate } = useAction(call, () => `${done} ${subject}.`);
  if (!useCanOperate()) return null;
  return (
    <Button
      {...{ look, icon }}
      blocked={(action === 'verifyIndex' ? undefined : observed) ?? blocked}
      disabled={disabled || isPending}
      onClick={() => mutate()}
    >
      {label}
    </Button>
  );
}

export function IndexAction({
  index,
  ...rest
}: Pick<ButtonProps, 'action' | 'look' | 'blocked' | 'disabled'> & {
  index: IndexView;
}): ReactNode {
  return <ActionButton {...rest} subject={index.name} call={() => run(rest.action, index)} />;
}

/** A click that comes this soon after the button has changed was meant for what it was. */
const SETTLE_MS = 700;

export function PauseOrResume({ index }: { index: IndexView }): ReactNode {
  const [settled, settle] = useState(index.paused);
  useEffect(() => {
    const timer = setTimeout(() => settle(index.paused), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [index.paused]);
  return (
    <IndexAction
      index={index}
      disabled={settled !== index.paused}
      action={index.paused ? 'resumeIndex' : 'pauseIndex'}
      look={index.paused ? 'primary' : 'plain'}
    />
  );
}

const NEEDS = {
  resumeIndex: (index: IndexView) => index.paused,
  retryIndex: (index: IndexView) => index.deadLetters > 0,
  repairIndex: (index: IndexView) => driftOf(index) > 0,
  protectIndex: (index: IndexView) => index.unprotected?.reason === 'logDisabled',
};

/** An alert is about a graph, so its cure goes to each of the graph's indexes that needs it. */
export function IndexRemedy({
  action,
  graph: { space, name },
}: {
  action: keyof typeof NEEDS;
  graph: GraphName;
}): ReactNode {
  const cluster = useCluster().name;
  async function call(): Promise<void> {
    const { items } = await api.listIndexes({ params: { cluster }, query: { space, name } });
    await Promise.all(items.filter(NEEDS[action]).map((index) => run(action, index)));
  }
  return (
    <ActionButton action={action} look="primary" subject={`the indexes of ${name}`} call={call} />
  );
}

const EFFECTS = {
  ours: {
    direct: 'A slow or paused index then slows every write that it covers.',
    deferred: 'A search may then miss a recent write, unless it waits for that write’s token.',
  },
  engine: {
    direct: 'A slow index then holds up the servers’ threads, and so every query.',
    deferred: 'The shield queues the index’s writes, and a search may miss a recent one.',
  },
};

export function ChangeMode({ index }: { index: IndexView }): ReactNode {
  const mode = index.mode === 'direct' ? 'deferred' : 'direct';
  const effect = EFFECTS[index.backend === 'engine' ? 'engine' : 'ours'][mode];
  const words =
    index.backend === 'engine' && mode === 'direct'
      ? 'A write waits for the index’s answer'
      : MODE_WORDS[mode];
  const observed = useObserveReason();
  const refused = (mode === 'deferred' && index.whyNotDeferred) || undefined;
  if (!useCanOperate()) return null;
  return (
    <FormDialog
      trigger={
        <Button icon={ArrowLeftRight} blocked={observed ?? refused}>
          Change mode
        </Button>
      }
      title={`Make ${index.name} ${mode}?`}
      description={`${words}. ${effect}`}
      submit={`Make it ${mode}`}
      run={() => api.setIndexMode({ params: indexParams(index), body: { mode } })}
      done={`Changed the mode of ${index.name}.`}
    />
  );
}
