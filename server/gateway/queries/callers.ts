import { limits } from '../../contract/limits.ts';
import type { Asker } from './open-request.ts';

const NAMES_KEPT = 10_000;

function userIn(authorization: string): string {
  const basic = /^basic +(\S+)/i.exec(authorization)?.[1] ?? '';
  return /^[^:\p{Cc}]+(?=:)/u.exec(Buffer.from(basic, 'base64').toString())?.[0] ?? '';
}

/** Names callers. A user's name is shown only once a server has accepted it, as a refused one may be a password. */
export class Callers {
  readonly #accepted = new Set<string>();

  #last = { authorization: '', user: '' };

  nameOf({ authorization = '', address = '' }: Asker, accepted: boolean): string {
    if (authorization !== this.#last.authorization)
      this.#last = { authorization, user: userIn(authorization) };
    const { user } = this.#last;
    if (!user || user.length > limits.callerLength) return address;
    if (accepted && this.#accepted.size < NAMES_KEPT) this.#accepted.add(user);
    return accepted || this.#accepted.has(user) ? user : address;
  }
}
