import { LogOut } from 'lucide-react';
import { useEffect } from 'react';
import type { ReactNode } from 'react';
import { useConnection } from '../data/live.tsx';
import { Button } from '../ui/button.tsx';
import { useNotify } from '../ui/notices.tsx';
import { useSession } from './session.tsx';

const CHECK_MS = 2000;

/** Whatever ends a session closes its watch, and a browser is not told why a socket was refused. */
function useCheckWhileOffline(): void {
  const { session, check } = useSession();
  const unsure = useConnection().state === 'lost' || !session;
  useEffect(() => {
    if (!unsure) return;
    check();
    const timer = setInterval(check, CHECK_MS);
    return () => clearInterval(timer);
  }, [unsure, check]);
}

/** Who is signed in, and the way out. It shows nothing while no token is required. */
export function Account(): ReactNode {
  const { session, signOut } = useSession();
  const notify = useNotify();
  useCheckWhileOffline();
  if (!session?.name) return null;
  return (
    <div className="flex items-center justify-between gap-1 md:border-t md:pt-3 md:pl-2.5">
      <p className="min-w-0 text-xs max-md:sr-only">
        <span className="block truncate font-medium" title={session.name}>
          {session.name}
        </span>
        <span className="text-muted">
          {session.role === 'viewer' ? 'Viewer, read-only' : 'Operator'}
        </span>
      </p>
      <Button
        look="quiet"
        icon={LogOut}
        aria-label="Sign out"
        title="Sign out"
        onClick={() => {
          signOut().catch((error: Error) =>
            notify({ text: `You are still signed in. ${error.message}`, failed: true }),
          );
        }}
      />
    </div>
  );
}
