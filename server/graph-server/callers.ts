import type { IncomingMessage } from 'node:http';
import { denial, rolesFor } from '../contract/api/access.ts';
import { isProblem } from '../contract/api/problem.ts';
import { basicOf, bearerOf } from '../runtime/credentials.ts';
import type { Keyring } from '../store/access/keyring.ts';
import type { RedeemPass } from '../store/access/passes.ts';
import { ApiError } from './errors.ts';

/** Holds graph clients to the API's tokens: a viewer reads, and an operator writes too. */
export class Callers {
  readonly #keyring: Keyring;
  readonly #redeemPass: RedeemPass;
  readonly #cluster: string;

  constructor(keyring: Keyring, redeemPass: RedeemPass, cluster: string) {
    this.#redeemPass = redeemPass;
    this.#keyring = keyring;
    this.#cluster = cluster;
  }

  /** HugeGraph's clients send a password whether or not one is needed, so it counts only when it is. */
  tokenOf({ headers }: IncomingMessage): string | undefined {
    return this.#keyring.required ? (bearerOf(headers) ?? basicOf(headers)?.password) : undefined;
  }

  async admit(request: IncomingMessage): Promise<void> {
    await this.#keyring.requireCurrent();
    return this.admitOnLastReading(request);
  }

  /** For `/metrics`, which matters most while the database is away. */
  async admitOnLastReading(request: IncomingMessage): Promise<void> {
    if (!this.#keyring.required) return;
    const secret = this.tokenOf(request);
    if (!secret) {
      throw new ApiError(
        'unauthorized',
        'This needs a Graphwarden token, as a bearer token or as the password of any user name.',
      );
    }
    const grant =
      (await this.#redeemPass(secret)) ??
      (await this.#keyring
        .identify(secret, request.socket.remoteAddress ?? '')
        .catch((error: unknown) => {
          if (!isProblem(error)) throw error;
          const kind = isProblem(error, 'rate-limited') ? 'rateLimited' : 'unauthorized';
          throw new ApiError(kind, error.message);
        }));
    const reads = request.method === 'GET' || request.method === 'HEAD';
    const why = denial(grant, rolesFor({ role: reads ? 'viewer' : 'operator' }), this.#cluster);
    if (why) throw new ApiError('forbidden', why);
  }
}
