import {
  CircleArrowDown,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleMinus,
  CirclePause,
  CircleX,
  History,
  LoaderCircle,
  OctagonAlert,
  ShieldOff,
  Trash2,
  TriangleAlert,
  Unplug,
} from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import { memo } from 'react';
import type { ReactNode } from 'react';
import type { Severity } from '../../server/contract/finding.ts';
import type { IndexState } from '../../server/contract/indexes/status.ts';
import type { OperationState, Result } from '../../server/contract/operation.ts';
import type { OpenRequest } from '../../server/contract/queries/requests.ts';
import type { ReplicaState } from '../../server/contract/replica.ts';
import type { BindingState, GraphState } from '../../server/contract/state/status.ts';
import { useIsOld } from '../data/age.tsx';
import { inWords } from './format.ts';

export type State =
  | GraphState
  | BindingState
  | ReplicaState
  | IndexState
  | Severity
  | Exclude<OperationState, 'ended'>
  | Result['outcome']
  | OpenRequest['state']
  | 'starting'
  | 'restarting'
  | 'away'
  | 'resolved'
  | 'connected'
  | 'disconnected';

export const TONES = {
  good: { text: 'text-good', fill: 'bg-good-soft' },
  busy: { text: 'text-accent', fill: 'bg-accent-soft' },
  warn: { text: 'text-warn', fill: 'bg-warn-soft' },
  bad: { text: 'text-bad', fill: 'bg-bad-soft' },
  neutral: { text: 'text-muted', fill: 'bg-sunken' },
};
export type Tone = keyof typeof TONES;

const LOOKS: Record<State, [Tone, LucideIcon]> = {
  READY: ['good', CircleCheck],
  live: ['good', CircleCheck],
  connected: ['good', CircleCheck],
  resolved: ['neutral', CircleCheck],
  PENDING: ['busy', CircleDashed],
  CREATING: ['busy', LoaderCircle],
  LOADING: ['busy', LoaderCircle],
  DEGRADED: ['warn', TriangleAlert],
  STALE: ['warn', TriangleAlert],
  warning: ['warn', TriangleAlert],
  disconnected: ['warn', Unplug],
  FAILED: ['bad', CircleX],
  critical: ['bad', OctagonAlert],
  LOST: ['bad', Unplug],
  lost: ['bad', Unplug],
  DROPPING: ['neutral', Trash2],
  draining: ['neutral', CircleArrowDown],
  starting: ['busy', CircleDashed],
  restarting: ['busy', CircleDashed],
  away: ['neutral', CircleMinus],
  UNKNOWN: ['neutral', CircleHelp],
  unknown: ['neutral', CircleHelp],
  current: ['good', CircleCheck],
  indexing: ['busy', LoaderCircle],
  filling: ['busy', LoaderCircle],
  paused: ['warn', CirclePause],
  incomplete: ['warn', TriangleAlert],
  drifted: ['warn', TriangleAlert],
  failing: ['bad', CircleX],
  unprotected: ['bad', ShieldOff],
  stalled: ['bad', Unplug],
  waiting: ['busy', CircleDashed],
  abandoned: ['warn', TriangleAlert],
  queued: ['busy', CircleDashed],
  refreshing: ['busy', LoaderCircle],
  running: ['busy', LoaderCircle],
  checking: ['busy', LoaderCircle],
  confirming: ['busy', LoaderCircle],
  quarantined: ['warn', CirclePause],
  done: ['neutral', CircleCheck],
  refused: ['warn', CircleX],
  rolledBack: ['warn', CircleX],
  cancelled: ['neutral', CircleMinus],
};

interface Props {
  state: State;
  /** `quiet` is for grids, where only trouble should stand out; `icon` for ones too wide for words, and `legend` to explain those. */
  form?: 'full' | 'quiet' | 'icon' | 'legend';
}

/** The one way in which a state is drawn. Health that may be out of date is not drawn as health. */
export const StateBadge = memo(function StateBadge({ state, form = 'full' }: Props): ReactNode {
  const unproven = useIsOld() && LOOKS[state][0] === 'good';
  const [tone, Icon] = unproven ? (['neutral', History] as const) : LOOKS[state];
  const plain = form === 'legend' || (form !== 'full' && (tone === 'good' || unproven));
  // Hundreds of spinners would take the processor, and say no more than one.
  const spins = Icon === LoaderCircle && form !== 'icon' && form !== 'legend';
  const words = unproven ? `Was ${state.toLowerCase()}` : inWords(state);
  return (
    <span
      data-tone={tone}
      // Hidden words would cost a matrix two layers for each cell, and most of its time to paint.
      {...(form === 'icon' && { role: 'img', 'aria-label': words })}
      className={`inline-flex h-5.5 items-center gap-1 rounded px-1.5 align-middle text-xs font-medium whitespace-nowrap ${TONES[tone].text} ${plain ? '' : TONES[tone].fill}`}
    >
      <Icon className={spins ? 'motion-safe:animate-spin' : undefined} />
      {form !== 'icon' && (
        <span className={plain ? 'font-normal text-muted' : undefined}>{words}</span>
      )}
    </span>
  );
});

export function Tag({ children }: { children: ReactNode }): ReactNode {
  return (
    <span className="inline-flex min-h-5.5 items-center gap-1 rounded border px-1.5 align-middle text-xs font-normal text-muted">
      {children}
    </span>
  );
}
