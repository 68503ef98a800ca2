import type { ReactNode } from 'react';
import { indexBackend, indexMode } from '../../server/contract/schema/spec.ts';
import type { IndexBackend, IndexMode } from '../../server/contract/schema/spec.ts';
import { useCluster } from '../data/cluster.ts';
import { useReplicas } from '../data/replicas.ts';
import { BACKEND_WORDS, MODE_WORDS } from '../indexes/figures.ts';
import { inWords } from '../ui/format.ts';
import { ChoiceCards } from './choice-cards.tsx';
import { indexOfferOf } from './index-offer.ts';

const NEEDS: Record<IndexBackend, string> = {
  postgres: 'Full-text search, with nothing to set up',
  opensearch: 'The indexers need its address too',
};

interface Bound<T> {
  value: T;
  onChange: (value: T) => void;
}

/** The index settings that the cluster has. They also hold for search indexes that the graph gets later. */
export function IndexChoices(props: {
  backend: Bound<IndexBackend>;
  mode: Bound<IndexMode>;
}): ReactNode {
  const replicas = useReplicas(useCluster().name);
  const { backends, deferred } = indexOfferOf(replicas.data?.items ?? []);
  if (replicas.error && !replicas.data)
    return (
      <p className="text-xs text-muted">
        The cluster’s index settings could not be read, so the defaults hold.
      </p>
    );
  if (!backends.length) return null;
  if (backends.includes('engine')) {
    return (
      <div className="space-y-1">
        <p className="font-medium">Search indexes</p>
        <p className="text-xs text-muted">
          The engine keeps those under <code>search</code> in the schema in its own index backend.
          Each starts in the mode direct, which its page can change.
        </p>
      </div>
    );
  }
  return (
    <>
      <ChoiceCards
        legend="Search backend"
        {...props.backend}
        choices={indexBackend.options.map((value) => ({
          value,
          label: BACKEND_WORDS[value],
          description: NEEDS[value],
          blocked: backends.includes(value) ? undefined : 'Not every server has its address',
        }))}
      />
      <ChoiceCards
        legend="Index mode"
        {...props.mode}
        choices={indexMode.options.map((value) => ({
          value,
          label: inWords(value),
          description: MODE_WORDS[value],
          blocked:
            deferred || value === 'direct' ? undefined : 'Not every replica has shown that it can',
        }))}
      />
    </>
  );
}
