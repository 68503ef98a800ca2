'use client';

import type { ReactNode } from 'react';
import { Page } from '../components/shell/page.tsx';
import { EmptyCard } from '../components/ui/loaded.tsx';

export default function NotFound(): ReactNode {
  return (
    <Page title="Page not found">
      <EmptyCard title="There is no page at this address" />
    </Page>
  );
}
