import { useMutation } from '@tanstack/react-query';
import { Dialog } from 'radix-ui';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import type { Look } from './button.tsx';
import { CallError, Callout } from './callout.tsx';
import { SCRIM } from './modal.tsx';
import { useNotify } from './notices.tsx';

interface Props {
  trigger: ReactNode;
  title: string;
  description: string;
  submit: string;
  look?: Look;
  /** False while the fields are not yet right. */
  valid?: boolean;
  run: () => Promise<unknown>;
  /** The notice once `run` has succeeded. */
  done: string;
  onOpen?: () => void;
  children?: ReactNode;
}

/** Asks before a call. A refusal is shown in place, and what was typed is kept. */
export function FormDialog(props: Props): ReactNode {
  const { trigger, look = 'primary' } = props;
  const [open, setOpen] = useState(false);
  // It goes on asking what it asked when it opened.
  const [{ title, description, submit }, setAsked] = useState(props);
  const notify = useNotify();
  const call = useMutation({
    mutationFn: props.run,
    onSuccess: () => {
      setOpen(false);
      notify({ text: props.done });
    },
    onError: (error) => {
      if (!open) notify({ text: error.message, failed: true });
    },
  });

  const overtaken = open && title !== props.title && !call.isPending;
  const valid = (props.valid ?? true) && !overtaken;

  function toggle(opening: boolean): void {
    setOpen(opening);
    if (!opening || call.isPending) return;
    call.reset();
    setAsked(props);
    props.onOpen?.();
  }

  return (
    <Dialog.Root open={open} onOpenChange={toggle}>
      <Dialog.Trigger asChild>{trigger}</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className={SCRIM}>
          <Dialog.Content className="card w-full max-w-lg p-5 shadow-xl">
            <form
              className="space-y-4"
              onSubmit={(event) => {
                event.preventDefault();
                if (valid && !call.isPending) call.mutate();
              }}
            >
              <div className="space-y-1 wrap-anywhere">
                <Dialog.Title className="text-base font-semibold">{title}</Dialog.Title>
                <Dialog.Description className="text-muted">{description}</Dialog.Description>
              </div>
              {props.children}
              {overtaken && <Callout tone="warn" title="Someone else has just done this" />}
              <CallError error={call.error} />
              <div className="flex justify-end gap-2">
                <Dialog.Close asChild>
                  <Button>{call.isPending ? 'Close' : 'Cancel'}</Button>
                </Dialog.Close>
                <Button type="submit" look={look} disabled={!valid || call.isPending}>
                  {call.isPending ? 'Working…' : title === props.title ? props.submit : submit}
                </Button>
              </div>
            </form>
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
