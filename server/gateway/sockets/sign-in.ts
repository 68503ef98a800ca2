import { randomUUID } from 'node:crypto';
import { STATUS } from '../../gremlin/frame.ts';
import { writeRequest } from '../../gremlin/request.ts';
import type { GremlinRequest } from '../../gremlin/request.ts';
import { bounds } from '../bounds.ts';
import type { Credentials } from './credentials.ts';
import { Rejection } from './pending-request.ts';
import type { Call, Landing, Link } from './link.ts';

/** Kerberos takes three. */
const MOST_CHALLENGES = 8;

/**
 * Makes a new link ready for requests, or gives the reason why the replica cannot be reached. It throws
 * what the caller must be told.
 *
 * A server challenges a connection's first request, and mishandles others that arrive meanwhile. So the
 * first is the gateway's own: it closes a session that does not exist, which needs no thread and does
 * nothing. It bears the caller's id, so that a challenge can be passed on as it is.
 */
export async function signIn(
  link: Link,
  { id, format }: GremlinRequest,
  credentials: Credentials,
): Promise<string | undefined> {
  const unreached = await link.connected;
  if (unreached !== undefined) return unreached;
  const args = { session: randomUUID() };
  let frame = writeRequest(format, { id, op: 'close', processor: 'session', args });
  for (let challenges = 0; challenges <= MOST_CHALLENGES; challenges++) {
    const landing = await link.send({ id, frame, patienceMs: bounds.checkMs });
    if (landing.ending !== 'answered') {
      if (landing.ending === 'silent') link.upstream.suspect(landing.reason);
      return landing.reason;
    }
    const { code, message } = landing.status;
    if (!landing.frame) {
      throw new Rejection(
        STATUS.invalidArguments,
        `The server cannot read ${format.mime ?? 'text frames'}. Choose a serializer that it is configured with.`,
      );
    }
    if (code !== STATUS.authenticate) {
      // An authorizer refuses every operation but scripts and bytecode, once the user is known.
      const refused = code >= 400 && challenges > 0 && !message.startsWith('Failed to authorize');
      if (!refused) return undefined;
      credentials.forget();
      throw new Rejection(code, message);
    }
    const sasl = await credentials.answer(landing.frame);
    frame = writeRequest(format, { id, op: 'authentication', processor: '', args: { sasl } });
  }
  throw new Rejection(STATUS.unauthorized, 'The server goes on asking for credentials.');
}

/** Makes a call the first on a new link, so that the server runs it in the very step that signs its caller in. */
export async function signInWith(
  link: Link,
  call: Call,
  { id, format }: GremlinRequest,
  credentials: Credentials,
): Promise<Landing> {
  const reason = await link.connected;
  if (reason !== undefined) return { ending: 'unsent', reason };
  const challenge = await link.send(call);
  if (challenge.ending !== 'answered' || challenge.status.code !== STATUS.authenticate) {
    return challenge;
  }
  try {
    if (!challenge.frame) {
      throw new Rejection(STATUS.invalidArguments, 'The server cannot read the request.');
    }
    const args = { sasl: await credentials.answer(challenge.frame) };
    const frame = writeRequest(format, { id, op: 'authentication', processor: '', args });
    const landing = await link.send({ ...call, frame });
    if (landing.ending !== 'answered' || landing.status.code !== STATUS.unauthorized)
      return landing;
    credentials.forget();
    throw new Rejection(STATUS.unauthorized, landing.status.message);
  } catch (error) {
    // The server would keep the link's next request waiting for credentials.
    link.close('it was not signed in');
    throw error;
  }
}
