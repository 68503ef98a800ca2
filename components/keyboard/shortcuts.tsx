import { useCallback, useEffect, useState } from 'react';
import type { ReactNode } from 'react';
import type { ClusterView } from '../../server/contract/state/views.ts';
import { addressOf } from '../data/address.ts';
import { SECTIONS } from '../shell/sections.ts';
import { useVisit } from '../shell/visit.ts';
import { Jump } from './jump.tsx';
import { moveAmongRows } from './rows.ts';
import { ShortcutList } from './shortcut-list.tsx';
import { isShortcut } from './single-keys.ts';

export type Overlay = 'jump' | 'shortcuts';

/** How long `g` waits for its second key. */
const CHORD_MS = 2000;

/** Listens for the keys that work on every page. Gives the dialog that is open, and the way to open one. */
export function useShortcuts(
  clusters: ClusterView[],
  cluster: ClusterView | undefined,
): [dialog: ReactNode, open: (overlay: Overlay) => void] {
  const [overlay, open] = useState<Overlay>();
  const visit = useVisit();
  const go = useCallback(
    (href: string) => {
      open(undefined);
      visit(href);
      // Once a dialog has let go of the focus, Tab goes on from the top of the new page.
      setTimeout(() => document.getElementById('page')?.focus({ preventScroll: true }));
    },
    [visit],
  );

  const name = cluster?.name ?? '';
  useEffect(() => {
    let chordAt = -Infinity;
    function take({ key, timeStamp }: KeyboardEvent): boolean {
      const section = timeStamp - chordAt < CHORD_MS && SECTIONS.find((one) => one.key === key);
      chordAt = key === 'g' && !section ? timeStamp : -Infinity;
      const search = document.querySelector<HTMLInputElement>('main input[type=search]');
      if (section) go(addressOf.page(section.path, name));
      else if (key === '?') open('shortcuts');
      else if (key !== '/') return moveAmongRows(key);
      else if (search) {
        search.focus();
        search.select();
      } else open('jump');
      return true;
    }
    function onKeyDown(event: KeyboardEvent): void {
      const jump = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === 'k';
      if (jump && !document.querySelector('[role=dialog]')) open('jump');
      if (jump || (isShortcut(event) && take(event))) event.preventDefault();
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, [go, name]);

  const onClose = (): void => open(undefined);
  const dialogs = {
    jump: <Jump clusters={clusters} cluster={cluster} onGo={go} onClose={onClose} />,
    shortcuts: <ShortcutList onClose={onClose} />,
  };
  return [overlay && dialogs[overlay], open];
}
