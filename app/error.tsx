'use client';

import type { ReactNode } from 'react';
import { Page } from '../components/shell/page.tsx';
import { Button } from '../components/ui/button.tsx';
import { Callout } from '../components/ui/callout.tsx';

export default function Crash({ error }: { error: Error }): ReactNode {
  return (
    <Page title="This page could not be drawn">
      <Callout
        tone="bad"
        title={error.message}
        actions={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        This is a fault in the dashboard, and says nothing about the cluster.
      </Callout>
    </Page>
  );
}
