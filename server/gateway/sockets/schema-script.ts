import type { GraphName } from '../../contract/names.ts';
import { isProblem } from '../../contract/api/problem.ts';
import { runChange } from '../changes/loop.ts';
import type { Sent, Transport } from '../changes/loop.ts';
import type { Upstream } from '../upstream/upstream.ts';
import { isUnbound } from './sender.ts';
import type { RequestSender, SenderParts } from './sender.ts';
import { rejectionOf } from './pending-request.ts';
import type { PendingRequest, Rejection } from './pending-request.ts';
import type { Landing, Link } from './link.ts';
import { sessionLost } from './sessions.ts';

interface Placing {
  /** The link of a session that has begun. The call runs there, whichever replica then checks what it did. */
  own: Link | undefined;
  onLink: (link: Link) => void;
}

async function send(
  { links }: SenderParts,
  sender: RequestSender,
  pending: PendingRequest,
  upstream: Upstream,
  { own, onLink }: Placing,
): Promise<Sent<Landing | Rejection>> {
  let answer: Landing;
  try {
    if (own) {
      answer = await sender.send(pending, own);
      if (answer.ending === 'unsent') throw sessionLost(own);
    } else {
      const closed = (await links.open(upstream, pending.request)) ?? 'the connection was closed';
      const link = links.ready(upstream, pending.request);
      if (!link) return { unsent: closed };
      answer = await sender.place(pending, link, onLink);
    }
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
  placing: Placing,
): Promise<{ answer: Landing | Rejection; replica: string } | undefined> {
  const need = { graphs: [graph], provisioner: true, port: 'gremlin' } as const;
  const transport: Transport<Landing | Rejection> = {
    port: need.port,
    check: () => sender.withLink(pending, need, new Set(), () => {}),
    send: (upstream) => send(parts, sender, pending, upstream, placing),
  };
  return runChange(parts.context, pending, { graph, kind: 'schema' }, transport).catch(
    (error: unknown) => {
      throw isProblem(error, 'not-found') ? sender.missing(pending, graph) : error;
    },
  );
}
