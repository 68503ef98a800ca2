import type { GraphName } from '../../contract/names.ts';
import { isProblem } from '../../contract/problem.ts';
import { bounds } from '../bounds.ts';
import { giveBack, requireCoordinator, waitForTurn } from '../turn-queue.ts';
import type { Turn } from '../turn.ts';
import { isUnbound } from './courier.ts';
import type { Courier, CourierParts } from './courier.ts';
import { rejectionOf } from './errand.ts';
import type { Errand } from './errand.ts';
import type { Landing } from './link.ts';

async function sendInTurn(
  { context, links }: CourierParts,
  courier: Courier,
  errand: Errand,
  turn: Turn,
): Promise<Landing> {
  const replica = context.mirror.state.replicas.get(turn.replica);
  const upstream = replica && context.router.upstreamOf(replica, 'gremlin');
  if (!upstream || errand.gone) return { ending: 'unsent', reason: 'its address is not known' };
  try {
    const reason = (await links.open(upstream, errand.request)) ?? 'the connection was closed';
    const link = links.ready(upstream, errand.request);
    return link
      ? await courier.place(errand, link, { patienceMs: bounds.changeMs })
      : { ending: 'unsent', reason };
  } catch (error) {
    await turn.end('notRun', rejectionOf(error)?.message);
    throw error;
  }
}

/**
 * Runs a script that changes a schema within the coordinator's turn, as over HTTP, and returns once every
 * replica has proven the change. Undefined in an observed cluster, where no turn is needed.
 */
export async function changeSchema(
  parts: CourierParts,
  courier: Courier,
  errand: Errand,
  graph: GraphName,
): Promise<{ landing: Landing; replica: string } | undefined> {
  const { context } = parts;
  await requireCoordinator(context, errand);
  // A caller whom the engine rejects must take no turn.
  const need = { graphs: [graph], provisioner: true, port: 'gremlin' } as const;
  await courier.withLink(errand, need, new Set(), () => {});
  for (;;) {
    const turn = await waitForTurn(context, errand, { graph, kind: 'schema' }).catch(
      (error: unknown) => {
        throw isProblem(error, 'not-found') ? courier.missing(errand, graph) : error;
      },
    );
    if (turn === 'observed') return undefined;
    const landing = await sendInTurn(parts, courier, errand, turn);
    if (landing.ending === 'unsent') {
      await giveBack(context, errand, turn, landing.reason);
      continue;
    }
    if (landing.ending !== 'answered') {
      await turn.end('unknown', landing.reason);
    } else if (landing.status.code >= 400) {
      const ran = landing.frame !== undefined && !isUnbound(landing);
      await turn.end(ran ? 'refused' : 'notRun', landing.status.message || undefined);
    } else {
      const trouble = await turn.end('applied');
      if (trouble) throw trouble;
    }
    return { landing, replica: turn.replica };
  }
}
