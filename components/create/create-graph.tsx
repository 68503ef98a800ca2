import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { OperatorOnly } from '../access/role.tsx';
import { addressOf } from '../data/address.ts';
import { api } from '../data/api.ts';
import { useCluster } from '../data/cluster.ts';
import { Page } from '../shell/page.tsx';
import { EmptyCard } from '../ui/loaded.tsx';
import { useDraft } from '../ui/use-draft.ts';
import { CreateForm } from './create-form.tsx';
import { Creation } from './creation.tsx';
import { BLANK_DRAFT } from './draft.ts';
import type { CreateCall, Draft } from './draft.ts';

const NOT_FOR_VIEWERS = (
  <EmptyCard title="Only an operator can create a graph">You are signed in as a viewer.</EmptyCard>
);

/** The form, and then the create that it sent. The draft outlives a refusal. */
export function CreateGraph(): ReactNode {
  const cluster = useCluster().name;
  // Settings may hold secrets.
  const [kept, keep] = useDraft<Draft>(`create ${cluster}`, (one) => ({ ...one, config: '' }));
  const [draft, setShown] = useState(kept ?? BLANK_DRAFT);
  const create = useMutation({
    mutationFn: (call: CreateCall) => api.createGraph(call),
    onSuccess: () => keep(undefined),
  });
  function setDraft(next: Draft): void {
    setShown(next);
    keep(next);
  }
  return (
    <Page title="New graph" parent={{ label: 'Graphs', href: addressOf.page('/graphs/', cluster) }}>
      {create.variables ? (
        <Creation
          call={create.variables}
          answer={create.data}
          error={create.error}
          onEdit={create.reset}
          onAnother={() => {
            setDraft({ ...draft, name: '' });
            create.reset();
          }}
        />
      ) : (
        <OperatorOnly otherwise={NOT_FOR_VIEWERS}>
          <CreateForm draft={draft} onChange={setDraft} onSend={create.mutate} />
        </OperatorOnly>
      )}
    </Page>
  );
}
