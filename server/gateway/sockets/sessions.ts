import type { SessionMemory } from '../../engines/protocol.ts';
import { STATUS } from '../../gremlin/frame.ts';
import { bounds } from '../bounds.ts';
import { Rejection } from './pending-request.ts';
import type { Link } from './link.ts';

/**
 * One client's sessions. A server makes a session for any id that it has not seen, so a lost one is
 * remembered: a commit must not succeed in an empty session elsewhere.
 */
export class Sessions {
  readonly #begun = new Map<string, { link: Link; memory: SessionMemory }>();

  /** How many still exist on a server. */
  get live(): number {
    return [...this.#begun.values()].filter(({ link }) => link.closed === undefined).length;
  }

  linkOf(session: string): Link | undefined {
    return this.#begun.get(session)?.link;
  }

  /** A new one is kept only if the session begins with it. */
  memoryOf(session: string): SessionMemory {
    return this.#begun.get(session)?.memory ?? { variables: new Map(), defining: new Set() };
  }

  begin(session: string, link: Link, memory: SessionMemory): void {
    if (this.#begun.size >= bounds.sessionsPerSocket) {
      const message = `A connection may have at most ${bounds.sessionsPerSocket} sessions. Close some.`;
      throw new Rejection(STATUS.invalidArguments, message);
    }
    this.#begun.set(session, { link, memory });
    link.countSession(1);
  }

  end(session: string): void {
    const link = this.linkOf(session);
    link?.countSession(-1);
    link?.lastCalls.delete(session);
    this.#begun.delete(session);
  }
}

export function sessionLost({ upstream, closed }: Link): Rejection {
  return new Rejection(
    STATUS.serverError,
    `This session was lost with its connection to the replica ${upstream.replica} (${closed}), and so was any transaction that it had open. The request was not run: start a new session.`,
  );
}
