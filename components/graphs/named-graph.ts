import { DEFAULT_SPACE } from '../../server/contract/names.ts';
import { useCluster } from '../data/cluster.ts';
import { useParam } from '../data/address.ts';
import { useRead } from '../data/use-read.ts';
import type { GraphName } from '../../server/contract/names.ts';

interface NamedGraph {
  cluster: string;
  named: GraphName;
  query: ReturnType<typeof useRead<'getGraph'>>;
}

/** Reads the graph that the page's address names. */
export function useNamedGraph(): NamedGraph {
  const cluster = useCluster().name;
  const named = { space: useParam('space') ?? DEFAULT_SPACE, name: useParam('name') ?? '' };
  const query = useRead(
    'getGraph',
    { params: { cluster, ...named } },
    { enabled: named.name !== '' },
  );
  return { cluster, named, query };
}
