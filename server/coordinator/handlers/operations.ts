import type { Operation } from '../../contract/operation.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { operationRoutes } from '../../contract/routes/operations.ts';
import { operationView } from '../../contract/state/views.ts';
import type { OperationView } from '../../contract/state/views.ts';
import { factsOf } from '../context.ts';
import type { Handlers } from '../context.ts';
import type { Facts } from '../operations/liveness.ts';
import { holdUpOf } from '../operations/wait.ts';
import { among, paginate } from '../paging.ts';

function viewOf(facts: Facts, operation: Operation): OperationView {
  return operationView.parse({ ...operation, waitsFor: holdUpOf(facts, operation) });
}

/** Open ones first, and then the newest. */
function keyOf({ status, revision, id }: Operation): string {
  return `${+(status.state === 'ended')} ${Number.MAX_SAFE_INTEGER - revision} ${id}`;
}

export const operationHandlers: Handlers<typeof operationRoutes> = {
  async listOperations({ params, query }, call) {
    const state = await call.ledger.read(params.cluster);
    const listed = [...state.operations.values()].filter(
      ({ space, name, kind, status }) =>
        (query.space ?? space) === space &&
        (query.name ?? name) === name &&
        among(query.kind, kind) &&
        among(query.state, status.state),
    );
    const facts = factsOf(call, params.cluster);
    return paginate(listed, query, keyOf, (operation) => viewOf(facts, operation));
  },

  async getOperation({ params: { cluster, id } }, call) {
    const operation = (await call.ledger.read(cluster)).operations.get(id);
    if (!operation) throw new ProblemError('not-found', `There is no operation ${id}.`);
    return viewOf(factsOf(call, cluster), operation);
  },
};
