import type { GraphName } from '../../contract/names.ts';
import { isProblem } from '../../contract/api/problem.ts';
import { bounds } from '../bounds.ts';
import { runChange } from '../changes/loop.ts';
import type { Sent, Transport } from '../changes/loop.ts';
import type { Upstream } from '../upstream/upstream.ts';
import { isUnbound } from './sender.ts';
import type { RequestSender, SenderParts } from './sender.ts';
import { rejectionOf } from './pending-request.ts';
import type { PendingRequest, Rejection } from './pending-request.ts';
import type { Landing } from './link.ts';

async function send(
  { links }: SenderParts,
  sender: RequestSender,
  pending: PendingRequest,
  upstream: Upstream,
): Promise<Sent<Landing | Rejection>> {
  let answer: Landing;
  try {
    const closed = (await links.open(upstream, pending.request)) ?? 'the connection was closed';
    const link = links.ready(upstream, pending.request);
    if (!link) return { unsent: closed };
    answer = await sender.place(pending, link, { patienceMs: bounds.changeMs });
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
  parts: SenderParts,
  sender: RequestSender,
  pending: PendingRequest,
  graph: GraphName,
): Promise<{ answer: Landing | Rejection; replica: string } | undefined> {
  const need = { graphs: [graph], provisioner: true, port: 'gremlin' } as const;
  const transport: Transport<Landing | Rejection> = {
    port: need.port,
    check: () => sender.withLink(pending, need, new Set(), () => {}),
    send: (upstream) => send(parts, sender, pending, upstream),
  };
  return runChange(parts.context, pending, { graph, kind: 'schema' }, transport).catch(
    (error: unknown) => {
      throw isProblem(error, 'not-found') ? sender.missing(pending, graph) : error;
    },
  );
}
