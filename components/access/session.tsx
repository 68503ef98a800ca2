import { createContext, use, useCallback, useEffect, useMemo, useState } from 'react';
import type { ReactNode } from 'react';
import type { Session } from '../../server/contract/api/access.ts';
import { isProblem } from '../../server/contract/api/problem.ts';
import { api } from '../data/api.ts';
import { CanOperateContext } from './role.tsx';
import { SignIn } from './sign-in.tsx';

type Login =
  | { state: 'asking' }
  | { state: 'out'; ended: boolean }
  /** With no session the coordinator has not answered yet, and the pages say so themselves. */
  | { state: 'in'; session: Session | undefined };

interface Controls {
  session: Session | undefined;
  /** Asks the coordinator whether this browser may still look. */
  check: () => void;
  signOut: () => Promise<void>;
}

/** The page is blank until then, so a coordinator in trouble must not keep it waiting. */
const ANSWER_MS = 3000;

const SessionContext = createContext<Controls | undefined>(undefined);

export function useSession(): Controls {
  const controls = use(SessionContext);
  if (!controls) throw new Error('useSession needs a SessionGate around it.');
  return controls;
}

function afterFailure(was: Login, error: unknown): Login {
  if (isProblem(error, 'unauthorized', 'forbidden'))
    return was.state === 'out'
      ? was
      : { state: 'out', ended: was.state === 'in' && !!was.session?.name };
  return was.state === 'asking' ? { state: 'in', session: undefined } : was;
}

/** Shows the sign-in form in place of its children. The address stays, and what they had read is dropped. */
export function SessionGate({ children }: { children: ReactNode }): ReactNode {
  const [login, setLogin] = useState<Login>({ state: 'asking' });
  const check = useCallback(() => {
    api.getSession({ deadlineMs: ANSWER_MS }).then(
      (session) => setLogin({ state: 'in', session }),
      (error: unknown) => setLogin((was) => afterFailure(was, error)),
    );
  }, []);

  useEffect(() => {
    check();
    // Another tab may have signed in, perhaps as someone else.
    addEventListener('focus', check);
    return () => removeEventListener('focus', check);
  }, [check]);

  const session = login.state === 'in' ? login.session : undefined;
  const controls = useMemo(
    () => ({
      session,
      check,
      signOut: () => api.signOut({}).then(() => setLogin({ state: 'out', ended: false })),
    }),
    [session, check],
  );

  if (login.state === 'asking') return <title>Graphwarden</title>;
  if (login.state === 'out')
    return (
      <SignIn ended={login.ended} onSignedIn={(session) => setLogin({ state: 'in', session })} />
    );
  return (
    <SessionContext value={controls}>
      <CanOperateContext value={session?.role === 'operator'}>{children}</CanOperateContext>
    </SessionContext>
  );
}
