import { Keyboard, Moon, Search } from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import type { ClusterView } from '../../server/contract/state/views.ts';
import { Account } from '../access/account.tsx';
import { addressOf } from '../data/address.ts';
import { JUMP_KEYS } from '../keyboard/shortcut-list.tsx';
import type { Overlay } from '../keyboard/shortcuts.tsx';
import { Button } from '../ui/button.tsx';
import { ClusterSwitcher } from './cluster-switcher.tsx';
import { ConnectionStatus } from './connection.tsx';
import { REFERENCE, SECTIONS } from './sections.ts';
import { toggleTheme } from './theme.ts';

function AlertCount({ open, unattended }: ClusterView['alerts']): ReactNode {
  if (!open) return null;
  return (
    <span
      className={`absolute top-0.5 left-1/2 ml-1 min-w-4.5 rounded-full px-1 text-center text-[11px] leading-4.5 font-semibold tabular-nums md:static md:ml-auto ${unattended ? 'bg-bad text-surface' : 'bg-line text-ink'}`}
    >
      {open}
      <span className="sr-only"> open</span>
    </span>
  );
}

interface Props {
  clusters: ClusterView[];
  cluster: ClusterView | undefined;
  onOpen: (overlay: Overlay) => void;
}

/** A sidebar, or two rows at the top of a phone. */
export function Navigation({ clusters, cluster, onOpen }: Props): ReactNode {
  const pathname = usePathname();
  const current = SECTIONS.find(({ owns }) => owns.test(pathname));
  return (
    <header className="z-30 flex shrink-0 flex-wrap items-center gap-x-2 gap-y-2 border-b bg-surface px-3 py-2 md:sticky md:top-0 md:h-dvh md:w-52 md:flex-col md:flex-nowrap md:items-stretch md:gap-y-3 md:border-r md:border-b-0 md:pt-5">
      <p className="flex h-8 items-center gap-2 px-1 text-[15px] font-semibold tracking-tight">
        <img src="/icon.svg" alt="" className="size-6" />
        <span className="max-sm:sr-only">Graphwarden</span>
      </p>
      <div className="min-w-0 max-md:flex-1">
        <ClusterSwitcher clusters={clusters} current={cluster} path={current?.path ?? '/'} />
      </div>
      <button
        type="button"
        aria-keyshortcuts="Control+K Meta+K"
        onClick={() => onOpen('jump')}
        className="flex h-9 items-center gap-2.5 rounded-md px-2.5 text-muted hover:text-ink md:h-8 md:border md:pr-1.5"
      >
        <Search />
        <span className="flex-1 text-left max-md:sr-only">Jump to</span>
        <kbd aria-hidden className="max-md:hidden">
          {JUMP_KEYS}
        </kbd>
      </button>
      <nav
        aria-label="Main"
        className="flex w-full max-md:order-last md:flex-1 md:flex-col md:gap-0.5"
      >
        {SECTIONS.map((section) => (
          <Link
            key={section.path}
            href={addressOf.page(section.path, cluster?.name ?? '')}
            aria-current={section === current ? 'page' : undefined}
            className={`relative flex items-center rounded-md py-1.5 font-medium text-muted hover:bg-sunken hover:text-ink aria-[current]:bg-accent-soft aria-[current]:text-accent max-md:flex-1 max-md:flex-col max-md:text-[10px] md:gap-2.5 md:px-2.5 ${section === REFERENCE ? 'mt-auto max-md:hidden' : ''}`}
          >
            <section.icon className="size-4" />
            {section.label}
            {section.path === '/alerts/' && cluster && <AlertCount {...cluster.alerts} />}
          </Link>
        ))}
      </nav>
      <Account />
      <div className="flex items-center justify-between gap-1 md:pl-2.5">
        <ConnectionStatus />
        <span className="ml-auto max-md:hidden">
          <Button
            look="quiet"
            icon={Keyboard}
            aria-label="Keyboard shortcuts"
            onClick={() => onOpen('shortcuts')}
          />
        </span>
        <Button
          look="quiet"
          icon={Moon}
          aria-label="Switch between light and dark"
          onClick={toggleTheme}
        />
      </div>
    </header>
  );
}
