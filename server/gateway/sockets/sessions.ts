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
  readonly #links = new Map<string, Link>();
  readonly #memories = new Map<string, SessionMemory>();

  /** How many still exist on a server. */
  get live(): number {
    return [...this.#links.values()].filter(({ closed }) => closed === undefined).length;
  }

  linkOf(session: string): Link | undefined {
    return this.#links.get(session);
  }

  /** A new one is kept only if the session begins with it. */
  memoryOf(session: string): SessionMemory {
    return this.#memories.get(session) ?? { variables: new Map(), defining: new Set() };
  }

  begin(session: string, link: Link, memory: SessionMemory): void {
    if (this.#links.size >= bounds.sessionsPerSocket) {
      const message = `A connection may have at most ${bounds.sessionsPerSocket} sessions. Close some.`;
      throw new Rejection(STATUS.invalidArguments, message);
    }
    this.#links.set(session, link);
    this.#memories.set(session, memory);
    link.countSession(1);
  }

  end(session: string): void {
    this.#links.get(session)?.countSession(-1);
    this.#links.get(session)?.lastCalls.delete(session);
    this.#links.delete(session);
    this.#memories.delete(session);
  }
}

export function sessionLost({ upstream, closed }: Link): Rejection {
  return new Rejection(
    STATUS.serverError,
    `This session was lost with its connection to the replica ${upstream.replica} (${closed}), and so was any transaction that it had open. The request was not run: start a new session.`,
  );
}
