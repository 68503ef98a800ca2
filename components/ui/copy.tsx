import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { useAction } from './use-action.ts';

async function copy(text: string): Promise<void> {
  if (!isSecureContext) throw new Error('Browsers copy only over HTTPS. Select the text instead.');
  await navigator.clipboard.writeText(text);
}

export function CopyButton({ text, what }: { text: string; what: string }): ReactNode {
  const action = useAction(
    () => copy(text),
    () => `Copied ${what}.`,
  );
  return (
    <Button look="quiet" icon={Copy} aria-label={`Copy ${what}`} onClick={() => action.mutate()} />
  );
}

export function CodeBlock({ children }: { children: string }): ReactNode {
  return (
    <pre className="px-4 py-3 text-xs leading-5 whitespace-pre-wrap wrap-anywhere">{children}</pre>
  );
}
