import type { LucideIcon } from 'lucide-react';
import { Tooltip } from 'radix-ui';
import type { ComponentProps, ReactNode } from 'react';
import { useTabIndex } from './tab-stop.ts';

const LOOKS = {
  plain: 'border-edge bg-surface hover:bg-sunken',
  primary: 'border-accent bg-accent text-surface hover:opacity-90',
  danger: 'border-bad bg-bad text-surface hover:opacity-90',
  quiet: 'border-transparent text-muted hover:bg-sunken hover:text-ink',
};
export type Look = keyof typeof LOOKS;

export function buttonClass(look: Look = 'plain'): string {
  return `inline-flex h-9 shrink-0 items-center justify-center gap-1.5 rounded-md border px-2.5 font-medium whitespace-nowrap aria-disabled:cursor-not-allowed aria-disabled:opacity-50 md:h-8 ${LOOKS[look]}`;
}

interface Props extends ComponentProps<'button'> {
  look?: Look;
  icon?: LucideIcon;
  /** Why it cannot be used. */
  blocked?: string;
}

/** A button that cannot be used keeps the focus, so that its reason can be reached by keyboard. */
export function Button({
  look,
  icon: Icon,
  blocked,
  disabled,
  children,
  onClick,
  ...rest
}: Props): ReactNode {
  const off = disabled || blocked !== undefined;
  const button = (
    <button
      type="button"
      tabIndex={useTabIndex()}
      {...rest}
      className={buttonClass(look)}
      aria-disabled={off || undefined}
      aria-description={blocked}
      onClick={(event) => {
        // The second click of a double-click would do it again, or do what the button has since become.
        if (off || (event.detail > 1 && look !== 'quiet')) event.preventDefault();
        else onClick?.(event);
      }}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
  if (blocked === undefined) return button;
  return (
    <Tooltip.Provider delayDuration={100}>
      <Tooltip.Root>
        <Tooltip.Trigger asChild>{button}</Tooltip.Trigger>
        <Tooltip.Portal>
          <Tooltip.Content
            sideOffset={6}
            collisionPadding={12}
            className="z-50 max-w-64 rounded-md bg-ink px-2.5 py-1.5 text-xs text-surface"
          >
            {blocked}
          </Tooltip.Content>
        </Tooltip.Portal>
      </Tooltip.Root>
    </Tooltip.Provider>
  );
}
