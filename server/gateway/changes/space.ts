import { randomUUID } from 'node:crypto';
import { ProblemError } from '../../contract/api/problem.ts';
import { graphPath } from '../../contract/names.ts';
import type { PlainRoute, Reply, SpaceDrop } from '../../engines/protocol.ts';
import { bounds } from '../bounds.ts';
import type { Context } from '../context.ts';
import { questionOf } from '../http/caller.ts';
import type { Caller } from '../http/caller.ts';
import type { Forwarder } from '../http/forwarder.ts';
import { awaitGrant, notRun, requireCoordinator } from './loop.ts';
import type { CallReport } from './operation.ts';

/** Deletes a graph space with the caller's one call, which is the call of a drop of each graph in it. */
export async function dropSpace(
  context: Context,
  forwarder: Forwarder,
  caller: Caller,
  route: PlainRoute,
  { space, takes }: SpaceDrop,
): Promise<Reply> {
  const { mirror, protocol } = context;
  await requireCoordinator(context, caller);
  const graphs = [...mirror.state.graphs.values()].filter(takes);
  if (graphs[0]) {
    const call = questionOf(caller, protocol.check(graphs[0], 'manage'));
    const reply = await forwarder.fetch(caller, route, { need: route, call, repeatable: true });
    if (protocol.readCheck(reply) === 'rejected') return reply;
  }
  const other = graphs.find((graph) => graph.space !== space);
  if (other) {
    throw new ProblemError(
      'conflict',
      `The engine would delete ${graphPath(other)} too, as the name of its space begins with "${space}". The space was not deleted: drop its graphs one by one.`,
    );
  }

  const shared = randomUUID();
  const asked = await Promise.allSettled(
    graphs.map((graph) => awaitGrant(context, caller, { kind: 'drop', graph, shared })),
  );
  const end = async (report: CallReport): Promise<Error | undefined> => {
    const grants = asked.flatMap((one) => (one.status === 'fulfilled' && one.value) || []);
    return (await Promise.all(grants.map((grant) => grant.end(report)))).find(Boolean);
  };
  const failed = asked.find((one) => one.status === 'rejected');
  if (failed || caller.gone) {
    await end({ outcome: 'notRun' });
    throw failed?.reason ?? notRun('The caller has gone.');
  }

  const call = {
    ...caller.call(route),
    headersTimeout: bounds.changeMs * Math.max(1, graphs.length),
  };
  const reply = await forwarder
    .fetch(caller, route, { need: route, call, repeatable: false })
    .catch(async (error: unknown) => {
      await end({ outcome: 'unknown' });
      throw error;
    });
  // After a refusal each agent sees whether its graph is still there.
  const applied = reply.status < 300;
  const trouble = await end(
    applied ? { outcome: 'applied' } : { outcome: 'refused', error: protocol.complaint(reply) },
  );
  if (trouble && applied) throw trouble;
  return reply;
}
