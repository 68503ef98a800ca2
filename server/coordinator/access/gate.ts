import type { IncomingMessage } from 'node:http';
import { denial } from '../../contract/api/access.ts';
import type { Role } from '../../contract/api/access.ts';
import { limits } from '../../contract/limits.ts';
import { asMessage } from '../../contract/names.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import { ACTOR_HEADER } from '../../contract/api/route.ts';
import { bearerOf } from '../../runtime/credentials.ts';
import { RateLimit } from '../../runtime/rate-limit.ts';
import type { Grant, Keyring } from '../../store/access/keyring.ts';
import { sessionIn } from './cookie.ts';

/** Who is calling. */
export interface Caller {
  actor: string;
  address: string;
  /** Null for a caller that showed nothing while tokens are not required. It may do anything. */
  grant: Grant | null;
  /** Its browser speaks HTTPS, to this process or to a proxy before it. */
  secure: boolean;
}

const ACTOR_LENGTH = 200;

function claimedActor({ headers }: IncomingMessage): string | undefined {
  const sent = Buffer.from(String(headers[ACTOR_HEADER] ?? ''), 'latin1').toString();
  // URLSearchParams leaves a broken escape as it is, where decodeURIComponent throws.
  const escaped = sent.replace(/[&+]|[^ -~]/gu, encodeURIComponent);
  return new URLSearchParams(`a=${escaped}`).get('a') || undefined;
}

/** A cluster's parts share a token, so each may add its own name. Nobody else's word counts. */
function actorOf(request: IncomingMessage, grant: Grant | null): string {
  if (grant?.token && grant.role !== 'agent') return grant.token.name;
  const claimed = claimedActor(request);
  const actor = grant?.token ? grant.token.name + (claimed ? ` (${claimed})` : '') : claimed;
  return asMessage((actor ?? 'api').slice(0, ACTOR_LENGTH));
}

export function requireRole(
  { grant }: Caller,
  roles: readonly Role[],
  cluster: string | undefined,
): void {
  const why = grant && denial(grant, roles, cluster);
  if (why) throw new ProblemError('forbidden', why);
}

/** Finds out who a request is from, and holds each token to its rate. */
export class Gate {
  readonly #keyring: Keyring;
  readonly #people: RateLimit;
  readonly #agents: RateLimit;

  constructor(keyring: Keyring, perSecond: number) {
    const limit = (rate: number): RateLimit =>
      new RateLimit({ perSecond: rate, burst: rate * limits.burstSeconds });
    this.#keyring = keyring;
    this.#people = limit(perSecond);
    this.#agents = limit(perSecond * limits.agentRateFactor);
  }

  async admit(request: IncomingMessage): Promise<Caller> {
    await this.#keyring.requireCurrent();
    return this.admitOnLastReading(request);
  }

  /** For `/metrics`, which matters most while the database is away. */
  async admitOnLastReading(request: IncomingMessage): Promise<Caller> {
    const { socket, headers } = request;
    const address = socket.remoteAddress?.replace(/^::ffff:/, '') ?? '';
    const grant = await this.#grantOf(request, address);
    if (grant?.token) {
      const rate = grant.role === 'agent' ? this.#agents : this.#people;
      const retryAfter = rate.take(grant.token.id);
      if (retryAfter) {
        const detail = `The token ${grant.token.name} has made too many requests. Wait ${retryAfter} s.`;
        throw new ProblemError('rate-limited', detail, { retryAfter });
      }
    }
    const secure = 'encrypted' in socket || headers.origin?.startsWith('https:') === true;
    return { actor: actorOf(request, grant), address, grant, secure };
  }

  /** Whether what a caller was admitted with would still admit it to the same things. */
  stillAdmits({ grant }: Caller): boolean {
    if (!grant) return !this.#keyring.required;
    const now = this.#keyring.byHash(grant.hash);
    return now?.role === grant.role && now.cluster === grant.cluster;
  }

  async #grantOf({ headers }: IncomingMessage, address: string): Promise<Grant | null> {
    const keyring = this.#keyring;
    const bearer = bearerOf(headers);
    if (bearer !== undefined) return keyring.identify(bearer, address);
    // A cookie may be left from another Graphwarden on this host, as cookies ignore ports.
    if (!keyring.required) return null;
    const cookie = sessionIn(headers);
    if (cookie) return keyring.identify(cookie, address);
    throw new ProblemError(
      'unauthorized',
      'This needs a token. Send "Authorization: Bearer TOKEN"; the command line reads GRAPHWARDEN_TOKEN or --token-file.',
    );
  }
}
