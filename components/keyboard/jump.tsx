import { Search } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { useEffect, useId, useState } from 'react';
import type { KeyboardEvent, ReactNode } from 'react';
import type { ClusterView } from '../../server/contract/state/views.ts';
import { Modal } from '../ui/modal.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { useDestinations } from './use-destinations.ts';

interface Props {
  clusters: ClusterView[];
  cluster: ClusterView | undefined;
  onGo: (href: string) => void;
  onClose: () => void;
}

function keepInView(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: 'nearest' });
}

export function Jump({ clusters, cluster, onGo, onClose }: Props): ReactNode {
  const id = useId();
  const [typed, setTyped] = useState('');
  const [picked, setPicked] = useState<string>();
  const [entered, setEntered] = useState(false);
  const { destinations, searching, error } = useDestinations(typed, clusters, cluster);
  const place = Math.max(
    0,
    destinations.findIndex(({ href }) => href === picked),
  );
  const chosen = destinations[place]?.href;

  // Someone who types faster than the search answers means the best match, not the best so far.
  const due = entered && (picked !== undefined || !searching) ? chosen : undefined;
  useEffect(() => {
    if (due) onGo(due);
  }, [due, onGo]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'Enter') return setEntered(true);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    setPicked(destinations.at((place + step) % destinations.length)?.href);
  }

  const nothing = searching ? 'Searching…' : 'Nothing has that in its name.';
  return (
    <Modal onClose={onClose}>
      <Dialog.Title className="sr-only">Jump to</Dialog.Title>
      <div className="flex items-center gap-2.5 border-b px-4">
        <Search className="size-4 text-muted" />
        <input
          role="combobox"
          aria-label="Jump to"
          aria-expanded={chosen !== undefined}
          aria-controls={id}
          aria-activedescendant={chosen && `${id}-${place}`}
          placeholder="Jump to a graph, replica, cluster or page"
          maxLength={100}
          spellCheck={false}
          autoComplete="off"
          autoCapitalize="off"
          className="h-12 min-w-0 flex-1 text-base outline-none"
          value={typed}
          onKeyDown={onKeyDown}
          onChange={({ target }) => {
            setTyped(target.value);
            setPicked(undefined);
            setEntered(false);
          }}
        />
        <kbd className="max-md:hidden">Esc</kbd>
      </div>
      <ul
        id={id}
        role="listbox"
        aria-label="Places"
        className="max-h-[min(24rem,60dvh)] overflow-y-auto p-1.5 empty:hidden"
      >
        {destinations.map(({ href, label, icon: Icon, kind, state }, at) => (
          <li
            key={href}
            id={`${id}-${at}`}
            ref={at === place ? keepInView : undefined}
            role="option"
            aria-selected={at === place}
            onPointerMove={() => setPicked(href)}
            onClick={() => onGo(href)}
            className="flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 aria-selected:bg-accent-soft"
          >
            <Icon className="size-4 text-muted" />
            <span className="truncate font-medium">{label}</span>
            {state && <StateBadge state={state} form="quiet" />}
            <span className="ml-auto text-xs whitespace-nowrap text-muted">{kind}</span>
          </li>
        ))}
      </ul>
      <p role="status" className="px-4 py-3 text-muted empty:hidden">
        {error ? `Could not search the graphs: ${error.message}` : !chosen && nothing}
      </p>
    </Modal>
  );
}
