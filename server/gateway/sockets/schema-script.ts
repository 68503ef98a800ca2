import type { GraphName } from '../../contract/names.ts';
import { isProblem } from '../../contract/api/problem.ts';
import { bounds } from '../bounds.ts';
import { runChange } from '../changes/loop.ts';
import type { Sent, Transport } from '../changes/loop.ts';
import type { Upstream } from '../upstream/upstream.ts';
import { isUnbound } from './courier.ts';
import type { Courier, CourierParts } from './courier.ts';
import { rejectionOf } from './errand.ts';
import type { Errand, Rejection } from './errand.ts';
import type { Landing } from './link.ts';

async function send(
  { links }: CourierParts,
  courier: Courier,
  errand: Errand,
  upstream: Upstream,
): Promise<Sent<Landing | Rejection>> {
  let answer: Landing;
  try {
    const closed = (await links.open(upstream, errand.request)) ?? 'the connection was closed';
    const link = links.ready(upstream, errand.request);
    if (!link) return { unsent: closed };
    answer = await courier.place(errand, link, { patienceMs: bounds.changeMs });
  } catch (error) {
    const rejection = rejectionOf(error);
    if (!rejection) throw error;
    return { outcome: 'notRun', error: rejection.message, answer: rejection };
  }
  if (answer.ending === 'unsent') return { unsent: answer.reason };
  if (answer.ending !== 'answered') return { outcome: 'unknown', error: answer.reason, answer };
  if (answer.status.code < 400) return { outcome: 'applied', answer };
  const ran = answer.frame !== undefined && !isUnbound(answer);
  return { outcome: ran ? 'refused' : 'notRun', error: answer.status.message, answer };
}

/** Runs a script that changes a schema, as `runChange` does. */
export function changeSchema(
  parts: CourierParts,
  courier: Courier,
  errand: Errand,
  graph: GraphName,
): Promise<{ answer: Landing | Rejection; replica: string } | undefined> {
  const need = { graphs: [graph], provisioner: true, port: 'gremlin' } as const;
  const transport: Transport<Landing | Rejection> = {
    port: need.port,
    check: () => courier.withLink(errand, need, new Set(), () => {}),
    send: (upstream) => send(parts, courier, errand, upstream),
  };
  return runChange(parts.context, errand, { graph, kind: 'schema' }, transport).catch(
    (error: unknown) => {
      throw isProblem(error, 'not-found') ? courier.missing(errand, graph) : error;
    },
  );
}
