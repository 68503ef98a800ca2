import { limits } from '../../contract/limits.ts';
import { basicOf } from '../../runtime/credentials.ts';
import type { Asker } from './open-request.ts';

const NAMES_KEPT = 10_000;

/** Empty unless it has a name that can be shown. */
function userIn(authorization: string): string {
  const { username = '' } = basicOf({ authorization }) ?? {};
  return username.length > limits.callerLength || /\p{Cc}/u.test(username) ? '' : username;
}

/** Names callers. A user's name is shown only once a server has accepted it, as a refused one may be a password. */
export class Callers {
  readonly #accepted = new Set<string>();

  /** Most requests bear the same credentials as the one before, which spares decoding them. */
  #last = { authorization: '', user: '' };

  nameOf({ authorization = '', address = '' }: Asker, accepted: boolean): string {
    if (authorization !== this.#last.authorization)
      this.#last = { authorization, user: userIn(authorization) };
    const { user } = this.#last;
    if (!user) return address;
    if (accepted && this.#accepted.size < NAMES_KEPT) this.#accepted.add(user);
    return accepted || this.#accepted.has(user) ? user : address;
  }
}
