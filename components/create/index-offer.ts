import type { Replica } from '../../server/contract/replica.ts';
import { anyBackend } from '../../server/contract/schema/spec.ts';
import type { AnyBackend } from '../../server/contract/schema/spec.ts';

/** The index settings that a create may ask of a cluster. */
export interface IndexOffer {
  backends: AnyBackend[];
  deferred: boolean;
}

/** What every replica can do. One that has never had an agent has shown nothing either way. */
export function indexOfferOf(replicas: Pick<Replica, 'capabilities'>[]): IndexOffer {
  const known = replicas.flatMap(({ capabilities }) => capabilities ?? []);
  const backends = anyBackend.options.filter(
    (backend) =>
      known.length > 0 && known.every(({ searchBackends }) => searchBackends?.includes(backend)),
  );
  // The coordinator refuses `deferred` while any replica has not shown that it is safe.
  const atomic = replicas.every(({ capabilities }) => capabilities?.atomicIndexWork);
  return { backends, deferred: backends.length > 0 && atomic };
}
