import { z } from 'zod';
import { duration, parseDuration } from '../duration.ts';
import { actor, clusterName, text, timestamp, uid } from '../names.ts';
import type { Route } from './route.ts';

export const role = z.enum([
  /** Reads everything but the list of tokens, in every cluster. */
  'viewer',
  /** Also makes every change, and writes graphs on built-in servers. It cannot call an agent's routes, which give out secrets. */
  'operator',
  /** Is for one cluster's agents and gateways. It can have that cluster's graphs dropped. */
  'agent',
]);
export type Role = z.infer<typeof role>;

export const tokenName = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.@-]{0,63}$/,
    'must start with a letter or digit and hold at most 64 letters, digits, _, ., @ and -',
  );

/** What a token allows. Only an agent's has a cluster. */
export interface Scope {
  role: Role;
  cluster: string | null;
}

export const newToken = z
  .strictObject({
    name: tokenName.describe('Whose it is. The history and the audit trail show it.'),
    role,
    cluster: clusterName.nullable().default(null).describe("The one cluster of an agent's token."),
    description: text(200).default(''),
    expiresIn: duration(parseDuration('3650d'))
      .refine((value) => parseDuration(value) > 0, 'must be more than 0')
      .optional(),
  })
  .refine(({ role, cluster }) => (role === 'agent') === (cluster !== null), {
    path: ['cluster'],
    message: "must be given for an agent's token, and for no other",
  });
export type NewToken = z.infer<typeof newToken>;

export const token = z
  .object({
    id: uid,
    name: tokenName,
    role,
    cluster: clusterName.nullable(),
    description: z.string(),
    state: z.enum(['active', 'expired', 'revoked']),
    supplied: z.boolean().describe("It came from a coordinator's settings."),
    createdAt: timestamp,
    createdBy: actor,
    expiresAt: timestamp.nullable(),
    lastUsedAt: timestamp.nullable().describe('Up to a minute behind.'),
    revokedAt: timestamp.nullable(),
    revokedBy: actor.nullable(),
  })
  .meta({ id: 'Token' });
export type Token = z.infer<typeof token>;

export const session = z.object({
  name: z.string().nullable().describe("The token's name, or null while none is required."),
  role,
});
export type Session = z.infer<typeof session>;

export const auditEntry = z
  .object({
    id: z.int(),
    at: timestamp,
    actor,
    token: uid.nullable().describe('Null when no stored token vouches for the actor.'),
    address: z.string().nullable().describe('Where the connection came from.'),
    action: z.string().describe("The route's operationId."),
    cluster: z.string().nullable(),
    subject: z.string().nullable(),
    detail: z.string().nullable().describe('The chosen settings, never a secret.'),
    status: z.int().nullable().describe("The answer's status. Null while open, or if unknown."),
  })
  .meta({ id: 'AuditEntry' });
export type AuditEntry = z.infer<typeof auditEntry>;

export function isAudited({ method, role, onlyReads }: Route): boolean {
  return method !== 'GET' && !onlyReads && role !== 'agent';
}

export function outcomeOf({ status }: Pick<AuditEntry, 'status'>): string {
  if (status === null) return 'no answer yet';
  if (status < 300) return 'done';
  if (status === 403) return 'denied';
  return `${status < 500 ? 'refused' : 'unconfirmed'} (${status})`;
}

/** An operator cannot pose as an agent: an agent's routes give out the secrets of a graph's config. */
export function rolesFor(route: Pick<Route, 'role' | 'alsoAgent'>): Role[] {
  const roles: Role[] = route.role === 'viewer' ? ['viewer', 'operator'] : [route.role];
  return route.alsoAgent ? [...roles, 'agent'] : roles;
}

/** Why `scope` does not allow a call that is for `roles` and about `cluster`, or undefined. */
export function denial(
  scope: Scope,
  roles: readonly Role[],
  cluster: string | undefined,
): string | undefined {
  if (!roles.includes(scope.role))
    return `This needs a token with the role ${roles.join(' or ')}, and this one has the role ${scope.role}.`;
  if (scope.role === 'agent' && scope.cluster !== cluster)
    return `This agent's token is good only for the cluster ${scope.cluster}.`;
  return undefined;
}
