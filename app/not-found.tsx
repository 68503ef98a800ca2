'use client';

import type { ReactNode } from 'react';
import { Page } from '../components/shell/page.tsx';
import { Empty } from '../components/ui/loaded.tsx';

export default function NotFound(): ReactNode {
  return (
    <Page title="Page not found">
      <div className="card">
        <Empty title="There is no page at this address" />
      </div>
    </Page>
  );
}
