import { DropdownMenu } from 'radix-ui';
import type { ReactNode } from 'react';

interface Props {
  trigger: ReactNode;
  heading: string;
  items: { key: string; label: ReactNode; select: () => void }[];
}

export function Menu({ trigger, heading, items }: Props): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Content
        align="start"
        sideOffset={4}
        collisionPadding={8}
        className="card z-40 max-h-[min(30rem,var(--radix-dropdown-menu-content-available-height))] min-w-48 overflow-y-auto p-1 shadow-lg outline-none"
      >
        <DropdownMenu.Label className="px-2 py-1.5 text-xs text-muted">
          {heading}
        </DropdownMenu.Label>
        {items.map(({ key, label, select }) => (
          <DropdownMenu.Item
            key={key}
            onSelect={select}
            className="flex min-h-9 cursor-pointer items-center gap-2 rounded px-2 outline-none data-highlighted:bg-accent-soft md:min-h-8"
          >
            {label}
          </DropdownMenu.Item>
        ))}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
