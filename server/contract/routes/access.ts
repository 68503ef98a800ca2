import { z } from 'zod';
import { auditEntry, newToken, session, token, tokenName } from '../api/access.ts';
import { clusterName, text } from '../names.ts';
import { done, pageOf, pageQuery } from '../api/route.ts';
import type { Route } from '../api/route.ts';

export const accessRoutes = {
  createToken: {
    method: 'POST',
    path: '/tokens',
    summary: 'Create a token. Its secret is shown only in this answer',
    description:
      "The first must be an operator's, and makes tokens required from then on. Only a secret's SHA-256 is stored.",
    role: 'operator',
    body: newToken,
    response: z.object({
      token,
      secret: z.string(),
      first: z.boolean().describe('Tokens are required from now on.'),
    }),
    statuses: [201],
  },
  listTokens: {
    method: 'GET',
    path: '/tokens',
    summary: 'List tokens, with those that have ended',
    role: 'operator',
    query: pageQuery,
    response: pageOf(token),
  },
  revokeToken: {
    method: 'DELETE',
    path: '/tokens/:name',
    summary: 'Revoke a token, end its sessions and close its sockets',
    description: 'It takes effect everywhere within a second.',
    role: 'operator',
    params: z.object({ name: tokenName }),
    response: token,
  },
  getSession: {
    method: 'GET',
    path: '/session',
    summary: 'Say who is calling',
    role: 'viewer',
    response: session,
  },
  signIn: {
    method: 'POST',
    path: '/session',
    summary: 'Trade the bearer token of this request for a session cookie',
    description: 'The cookie is `HttpOnly` and `SameSite=Strict`, and works on every coordinator.',
    role: 'viewer',
    response: session,
  },
  signOut: {
    method: 'DELETE',
    path: '/session',
    summary: "End this cookie's session",
    role: 'viewer',
    response: done,
  },
  listAudit: {
    method: 'GET',
    path: '/audit',
    summary: 'List who did what, newest first',
    description:
      "Each change that is asked of the API, other than by an agent's routes, is recorded before it runs, and so is each that is denied. `status` is null while the call is open, and after a 5xx the change may still hold. A schema, a `config` and a vertex's values are never kept.",
    role: 'viewer',
    query: pageQuery.extend({
      cluster: clusterName.optional().describe('Entries of no cluster are listed too.'),
      actor: text(200).optional().describe("Part of the actor's name."),
      action: text(100).optional(),
    }),
    response: pageOf(auditEntry).omit({ total: true }),
  },
} as const satisfies Record<string, Route>;
