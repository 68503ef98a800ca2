import { Minus, Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { ELEMENT_NOUNS } from '../../server/contract/schema/diff.ts';
import type { PlanStep } from '../../server/contract/schema/plan.ts';
import type { ElementName } from '../../server/contract/schema/schema.ts';
import { costInWords } from '../../server/contract/state/operation-words.ts';
import { formatCount } from '../ui/format.ts';
import { Tag } from '../ui/state-badge.tsx';

const MOST_SHOWN = 200;
const ACTIONS = {
  add: [Plus, 'Add'],
  change: [Pencil, 'Change'],
  remove: [Minus, 'Remove'],
} as const;

export interface Step extends ElementName {
  action: PlanStep['action'];
  words: ReactNode;
  tag?: string;
}

/** What a plan would do to a schema, or what a generation did. */
export function Steps({ steps, what }: { steps: Step[]; what: string }): ReactNode {
  return (
    <ul aria-label={what} tabIndex={0} className="max-h-96 divide-y overflow-y-auto">
      {steps.slice(0, MOST_SHOWN).map(({ action, section, name, words, tag }, place) => {
        const [Icon, verb] = ACTIONS[action];
        return (
          <li key={place} className="flex items-start gap-2 px-4 py-2">
            <Icon className="mt-0.75 text-muted" />
            <div className="min-w-0 flex-1 wrap-anywhere">
              {verb} {ELEMENT_NOUNS[section]} <code className="text-xs font-medium">{name}</code>
              <div className="font-mono text-xs leading-5 text-muted">{words}</div>
            </div>
            {tag && <Tag>{tag}</Tag>}
          </li>
        );
      })}
      {steps.length > MOST_SHOWN && (
        <li className="px-4 py-2 text-muted">and {formatCount(steps.length - MOST_SHOWN)} more</li>
      )}
    </ul>
  );
}

export function PlanSteps({ steps, prune }: { steps: PlanStep[]; prune: boolean }): ReactNode {
  const tagged = steps.map((step) => ({
    ...step,
    tag: step.action === 'remove' && !prune ? 'kept, unless you prune' : costInWords(step),
  }));
  return <Steps steps={tagged} what="The plan's steps" />;
}
