import { CircleCheck, CircleX, X } from 'lucide-react';
import { createContext, use, useEffect, useState } from 'react';
import type { ReactNode } from 'react';
import { Button } from './button.tsx';

interface Notice {
  text: string;
  failed?: boolean;
}

const SHOWN_MS = 5000;
const NoticeContext = createContext<(notice: Notice) => void>(() => undefined);

export function useNotify(): (notice: Notice) => void {
  return use(NoticeContext);
}

/** Says what came of the last action. A failure stays until it is dismissed. */
export function Notices({ children }: { children: ReactNode }): ReactNode {
  const [notice, setNotice] = useState<Notice>();
  useEffect(() => {
    if (!notice || notice.failed) return;
    const timer = setTimeout(() => setNotice(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [notice]);

  return (
    <NoticeContext value={setNotice}>
      {children}
      <div role="status" className="fixed right-4 bottom-4 z-50 ml-4 max-w-md">
        {notice && (
          <div className="card flex items-center gap-2.5 py-1.5 pr-1.5 pl-3 shadow-lg">
            {notice.failed ? (
              <CircleX className="text-bad" />
            ) : (
              <CircleCheck className="text-muted" />
            )}
            <p className="min-w-0 wrap-anywhere">{notice.text}</p>
            <Button
              look="quiet"
              icon={X}
              aria-label="Dismiss"
              onClick={() => setNotice(undefined)}
            />
          </div>
        )}
      </div>
    </NoticeContext>
  );
}
