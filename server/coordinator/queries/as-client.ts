import { ProblemError } from '../../contract/api/problem.ts';
import { messageOf } from '../../runtime/errors.ts';
import { neverSent } from '../../runtime/never-sent.ts';
import { withPass } from '../../store/access/passes.ts';
import type { Call } from '../context.ts';

/** A browser cannot call a gateway, which refuses other origins. So the coordinator does, at the first that takes a connection. */
export async function atGateway<T>(
  { ledger }: Call,
  cluster: string,
  ask: (url: string) => Promise<T>,
): Promise<T> {
  let reason = 'none is live';
  for (const { id, url, presence } of [...ledger.state(cluster).gateways.values()]) {
    if (presence !== 'live') continue;
    try {
      return await ask(url);
    } catch (error) {
      if (!neverSent(error)) throw error;
      reason = `${id} did not answer: ${messageOf(error)}`;
    }
  }
  throw new ProblemError('unavailable', `This needs a gateway, and ${reason}.`);
}

/** A built-in server takes a pass in the name of the caller's token, if there is one. */
export function withCallersPass<T>(
  call: Call,
  cluster: string,
  use: (pass: string | undefined) => Promise<T>,
): Promise<T> {
  const token = call.caller.grant?.token?.id;
  return token === undefined ? use(undefined) : withPass(call.database, { token, cluster }, use);
}
