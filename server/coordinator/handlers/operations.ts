import type { Operation } from '../../contract/operation.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import { remainingMs, resultOf } from '../../contract/operation.ts';
import type { operationRoutes } from '../../contract/routes/operations.ts';
import { operationView } from '../../contract/state/views.ts';
import type { OperationView } from '../../contract/state/views.ts';
import { decideIfWanted, factsOf } from '../context.ts';
import type { Handlers } from '../context.ts';
import { requireChangeable } from '../operations/begin.ts';
import { beginIndexWork, cancelOperation, finishIndexes } from '../operations/indexes.ts';
import type { Facts } from '../operations/liveness.ts';
import { holdUpOf } from '../operations/wait.ts';
import { among, paginate } from '../paging.ts';

export function viewOfOperation(facts: Facts, operation: Operation): OperationView {
  return operationView.parse({
    ...operation,
    remainingMs: operation.index && !resultOf(operation) ? remainingMs(operation.index) : null,
    waitsFor: holdUpOf(facts, operation),
  });
}

function requireOperation({ state }: Pick<Facts, 'state'>, id: string): Operation {
  const operation = state.operations.get(id);
  if (!operation) throw new ProblemError('not-found', `There is no operation ${id}.`);
  return operation;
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
    return paginate(listed, query, keyOf, (operation) => viewOfOperation(facts, operation));
  },

  async getOperation({ params: { cluster, id } }, call) {
    const state = await call.ledger.read(cluster);
    return viewOfOperation(factsOf(call, cluster), requireOperation({ state }, id));
  },

  cancelOperation: ({ params: { cluster, id } }, call) =>
    decideIfWanted(call, cluster, (draft) => {
      cancelOperation(draft, requireOperation(draft, id));
      call.reply.code(202);
      return viewOfOperation(draft, requireOperation(draft, id));
    }),

  changeIndex: ({ params, body }, call) =>
    decideIfWanted(call, params.cluster, (draft) => {
      const graph = requireChangeable(draft, params);
      call.reply.code(202);
      return viewOfOperation(draft, beginIndexWork(draft, graph, body.index, body.goal));
    }),

  finishIndexes: ({ params }, call) =>
    decideIfWanted(call, params.cluster, (draft) => {
      const operations = finishIndexes(draft, requireChangeable(draft, params));
      call.reply.code(202);
      return { operations: operations.map((one) => viewOfOperation(draft, one)) };
    }),
};
