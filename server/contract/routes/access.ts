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
    role: 'viewer',
    query: pageQuery.extend({
      cluster: clusterName.optional().describe('Entries of no cluster are listed too.'),
      actor: text(200).optional().describe("Part of the actor's name."),
      action: text(100).optional(),
    }),
    response: pageOf(auditEntry).omit({ total: true }),
  },
} as const satisfies Record<string, Route>;
