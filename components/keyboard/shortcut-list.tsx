import { X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import type { ReactNode } from 'react';
import { SECTIONS } from '../shell/sections.ts';
import { Button } from '../ui/button.tsx';
import { Modal } from '../ui/modal.tsx';
import { setSingleKeys, useSingleKeys } from './single-keys.ts';

export const JUMP_KEYS =
  typeof navigator !== 'undefined' && /Mac|iPhone|iPad/.test(navigator.userAgent)
    ? '⌘ K'
    : 'Ctrl K';

/** Commas separate the keys, and `then` stands between two that are pressed one after the other. */
const GROUPS: Record<string, [words: string, keys: string][]> = {
  Anywhere: [
    ['Jump to a graph or page', JUMP_KEYS],
    ['Search this page', '/'],
    ['Show this list', '?'],
  ],
  'In a list or the matrix': [
    ['Go to the first row', 'j'],
    ['Down, up', '↓,↑,j,k'],
    ['Left, right', '←,→,h,l'],
    ['A screen down, up', 'PgDn,PgUp'],
    ['First, last row', 'Home,End'],
    ['Open', 'Enter'],
  ],
  'Go to': SECTIONS.map(({ label, key }) => [label, `g,then,${key}`]),
};

function Group({ name }: { name: string }): ReactNode {
  return (
    <div>
      <h3 className="mb-1 text-xs font-medium text-muted">{name}</h3>
      <dl>
        {GROUPS[name]?.map(([words, keys]) => (
          <div key={words} className="flex h-7 items-center justify-between gap-3">
            <dt>{words}</dt>
            <dd className="flex items-center gap-1 text-xs text-muted">
              {keys
                .split(',')
                .map((key, place) => (key === 'then' ? key : <kbd key={place}>{key}</kbd>))}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

export function ShortcutList({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Modal onClose={onClose}>
      <div className="flex items-center justify-between border-b py-2 pr-2 pl-5">
        <Dialog.Title className="text-base font-semibold">Keyboard shortcuts</Dialog.Title>
        <Button look="quiet" icon={X} aria-label="Close" onClick={onClose} />
      </div>
      <div className="grid gap-x-10 gap-y-4 px-5 py-4 sm:grid-cols-[3fr_2fr]">
        <div className="space-y-4">
          <Group name="Anywhere" />
          <Group name="In a list or the matrix" />
        </div>
        <Group name="Go to" />
      </div>
      <label className="flex items-center gap-2.5 border-t px-5 py-3">
        <input
          type="checkbox"
          className="size-4 accent-accent"
          checked={useSingleKeys()}
          onChange={({ target }) => setSingleKeys(target.checked)}
        />
        Use the shortcuts that are a single character
      </label>
    </Modal>
  );
}
