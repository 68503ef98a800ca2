import type { IncomingHttpHeaders } from 'node:http';
import { parse, serialize } from 'cookie';
import { limits } from '../../contract/limits.ts';
import { API_ROOT } from '../../contract/api/route.ts';

const NAME = 'graphwarden_session';

export function sessionIn({ cookie }: IncomingHttpHeaders): string | undefined {
  return parse(cookie ?? '')[NAME];
}

/** A Set-Cookie header. With no secret it removes the cookie. The pages need none, so links from elsewhere work. */
export function sessionCookie(secret: string | undefined, secure: boolean): string {
  return serialize(NAME, secret ?? '', {
    httpOnly: true,
    sameSite: 'strict',
    secure,
    path: API_ROOT,
    maxAge: secret === undefined ? 0 : limits.sessionMs / 1000,
  });
}
