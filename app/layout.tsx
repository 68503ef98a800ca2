import { Suspense } from 'react';
import type { ReactNode } from 'react';
import { Shell } from '../components/shell/shell.tsx';
import { RESTORE_THEME } from '../components/shell/theme.ts';
import './globals.css';

/** zod would otherwise try `eval`, which the content security policy forbids and reports. */
const NO_EVAL = 'globalThis.__zod_globalConfig={jitless:true};';

export default function Layout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en" suppressHydrationWarning>
      <head>
        <script dangerouslySetInnerHTML={{ __html: NO_EVAL + RESTORE_THEME }} />
      </head>
      <body>
        <noscript>The Graphwarden dashboard needs JavaScript.</noscript>
        {/* Every page depends on the query string, which an export knows only in the browser. */}
        <Suspense>
          <Shell>{children}</Shell>
        </Suspense>
      </body>
    </html>
  );
}
