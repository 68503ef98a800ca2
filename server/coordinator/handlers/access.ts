import type { Session } from '../../contract/api/access.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { accessRoutes } from '../../contract/routes/access.ts';
import { listAudit } from '../../store/access/audit.ts';
import { endSession, startSession } from '../../store/access/sessions.ts';
import { createToken, listTokens, revokeToken } from '../../store/access/tokens.ts';
import { sessionCookie } from '../access/cookie.ts';
import type { Caller } from '../access/gate.ts';
import type { Call, Handlers } from '../context.ts';
import { newestFirst, paginate } from '../paging.ts';

function sessionOf({ grant }: Caller): Session {
  return { name: grant?.token?.name ?? null, role: grant?.role ?? 'operator' };
}

/** Makes a committed change hold here before it is answered. */
async function applied<T>({ keyring }: Call, change: Promise<T>): Promise<T> {
  const result = await change;
  // The next poll catches up, and a new secret must not be lost to this failure.
  await keyring.refresh().catch(() => undefined);
  return result;
}

export const accessHandlers: Handlers<typeof accessRoutes> = {
  async createToken({ body }, call) {
    call.reply.code(201);
    return applied(call, createToken(call.database, body, call.actor));
  },

  async listTokens({ query }, { database }) {
    return paginate(
      await listTokens(database),
      query,
      ({ name, createdAt, id }) => `${name} ${createdAt} ${id}`,
      (token) => token,
    );
  },

  revokeToken: ({ params }, call) =>
    applied(call, revokeToken(call.database, params.name, call.actor)),

  getSession: (_, { caller }) => Promise.resolve(sessionOf(caller)),

  async signIn(_, call) {
    const { grant, secure } = call.caller;
    // A session that could start another would never end.
    if (!grant?.token || grant.isSession)
      throw new ProblemError('unauthorized', 'Signing in needs a token, sent as a bearer token.');
    const secret = await applied(call, startSession(call.database, grant.token.id));
    call.reply.header('set-cookie', sessionCookie(secret, secure));
    return sessionOf(call.caller);
  },

  async signOut(_, call) {
    const { grant, secure } = call.caller;
    if (grant?.isSession) await applied(call, endSession(call.database, grant.hash));
    call.reply.header('set-cookie', sessionCookie(undefined, secure));
    return {};
  },

  listAudit: ({ query }, { database }) =>
    newestFirst(
      query,
      (before, limit) => listAudit(database, { ...query, before, limit }),
      ({ id }) => id,
    ),
};
