import { useId, useState } from 'react';
import type { ReactNode } from 'react';
import { createApi } from '../../server/client/api.ts';
import type { Session } from '../../server/contract/api/access.ts';
import { isProblem } from '../../server/contract/api/problem.ts';
import { api, origin } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';

async function signIn(token: string): Promise<Session> {
  if (!/^[!-~]+$/.test(token)) throw new Error('Paste one token, with nothing around it.');
  await createApi({ urls: [origin], actor: 'dashboard', token }).signIn({});
  return api.getSession({}).catch((error: unknown) => {
    if (!isProblem(error, 'unauthorized')) throw error;
    throw new Error(
      'The token is valid, but this browser did not keep the cookie. Allow cookies here.',
    );
  });
}

function refusalOf(error: Error): string {
  const { message } = error;
  if (isProblem(error, 'unauthorized')) return 'This token is unknown, expired or revoked.';
  if (isProblem(error, 'forbidden') && message.includes('role'))
    return "An agent's token cannot sign in.";
  return message;
}

interface Props {
  /** There was a session, and its owner did not sign out here. */
  ended: boolean;
  onSignedIn: (session: Session) => void;
}

export function SignIn({ ended, onSignedIn }: Props): ReactNode {
  const id = useId();
  const [token, setToken] = useState('');
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<string>();

  function submit(): void {
    setBusy(true);
    setFailure(undefined);
    signIn(token.trim())
      .then(onSignedIn, (error: Error) => setFailure(refusalOf(error)))
      .finally(() => setBusy(false));
  }

  return (
    <main className="grid min-h-dvh items-start justify-items-center p-4 pt-[16vh]">
      <title>Sign in · Graphwarden</title>
      <form
        className="card w-full max-w-sm space-y-4 p-6"
        onSubmit={(event) => {
          event.preventDefault();
          if (!busy) submit();
        }}
      >
        <h1 className="flex items-center gap-2.5 text-lg font-semibold tracking-tight">
          <img src="/icon.svg" alt="" className="size-7" />
          Sign in to Graphwarden
        </h1>
        {ended && !failure && <Callout tone="neutral" title="Your session has ended" />}
        {failure && <Callout tone="bad" title={failure} />}
        <div className="space-y-1.5">
          <label htmlFor={id} className="block font-medium">
            Token
          </label>
          {/* It has no name, so that no submission could put it in an address. */}
          <input
            id={id}
            type="password"
            autoComplete="current-password"
            autoFocus
            required
            aria-invalid={failure !== undefined}
            aria-describedby={`${id}-hint`}
            className="control w-full font-mono"
            value={token}
            onChange={(event) => setToken(event.target.value)}
          />
          <p id={`${id}-hint`} className="text-xs text-muted">
            An operator makes one with{' '}
            <code className="whitespace-nowrap">graphwarden token create</code>.
          </p>
        </div>
        <div className="grid">
          <Button type="submit" look="primary" disabled={busy}>
            {busy ? 'Signing in…' : 'Sign in'}
          </Button>
        </div>
      </form>
    </main>
  );
}
