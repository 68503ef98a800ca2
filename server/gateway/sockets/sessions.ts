import { STATUS } from '../../gremlin/frame.ts';
import { bounds } from '../bounds.ts';
import { Rejection } from './pending-request.ts';
import type { Link } from './link.ts';

/**
 * One client's sessions. A server makes a session for any id that it has not seen, so a lost one is
 * remembered: a commit must not succeed in an empty session elsewhere.
 */
export class Sessions {
  readonly #links = new Map<string, Link>();

  /** How many still exist on a server. */
  get live(): number {
    return [...this.#links.values()].filter(({ closed }) => closed === undefined).length;
  }

  linkOf(session: string): Link | undefined {
    return this.#links.get(session);
  }

  begin(session: string, link: Link): void {
    if (this.#links.size >= bounds.sessionsPerSocket) {
      const message = `A connection may have at most ${bounds.sessionsPerSocket} sessions. Close some.`;
      throw new Rejection(STATUS.invalidArguments, message);
    }
    this.#links.set(session, link);
    link.countSession(1);
  }

  end(session: string): void {
    this.#links.get(session)?.countSession(-1);
    this.#links.delete(session);
  }
}

export function sessionLost({ upstream, closed }: Link): Rejection {
  return new Rejection(
    STATUS.serverError,
    `This session was lost with its connection to the replica ${upstream.replica} (${closed}), and so was any transaction that it had open. The request was not run: start a new session.`,
  );
}
