import { Dialog } from 'radix-ui';
import { useState } from 'react';
import type { ReactNode } from 'react';

export const SCRIM =
  'fixed inset-0 z-40 grid items-start justify-items-center overflow-y-auto bg-scrim p-4 md:pt-[12vh]';

/** A dialog that a key may open, so it has no trigger. It gives the focus back to where it was. */
export function Modal({
  onClose,
  children,
}: {
  onClose: () => void;
  children: ReactNode;
}): ReactNode {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className={SCRIM}>
          <Dialog.Content
            aria-describedby={undefined}
            onCloseAutoFocus={(event) => {
              event.preventDefault();
              if (document.activeElement === document.body) opener?.focus({ preventScroll: true });
            }}
            className="card w-full max-w-xl shadow-xl outline-none"
          >
            {children}
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
