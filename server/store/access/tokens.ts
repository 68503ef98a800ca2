import type { NewToken, Scope, Token } from '../../contract/api/access.ts';
import { parseDuration } from '../../contract/duration.ts';
import { limits } from '../../contract/limits.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { RouteOutput } from '../../contract/routes.ts';
import { hashOf, newSecret } from '../../runtime/credentials.ts';
import { StartError } from '../../runtime/errors.ts';
import type { Database, Sql } from '../database.ts';
import { plain } from '../plain.ts';
import { record } from './audit.ts';
import { changeAccess } from './head.ts';

export const ACTIVE = `("revokedAt" IS NULL AND coalesce("expiresAt" > now(), true))`;

const SHOWN = `id, name, role, cluster, description, supplied, "createdAt", "createdBy", "expiresAt",
  "lastUsedAt", "revokedAt", "revokedBy",
  CASE WHEN ${ACTIVE} THEN 'active' WHEN "revokedAt" IS NULL THEN 'expired' ELSE 'revoked' END AS state`;

/** The actor of what the supplied tokens cause. No token can have this name. */
const SETTINGS = 'supplied list';

export interface SuppliedToken extends Scope {
  name: string;
  hash: string;
}

async function tokensFrom(sql: Sql, statement: string, values?: unknown[]): Promise<Token[]> {
  return (await sql.query<object>(statement, values)).map((row) => plain<Token>(row));
}

export function listTokens(sql: Sql): Promise<Token[]> {
  return tokensFrom(sql, `SELECT ${SHOWN} FROM tokens ORDER BY name, "createdAt"`);
}

export function createToken(
  database: Database,
  { name, role, cluster, description, expiresIn }: NewToken,
  actor: string,
): Promise<RouteOutput<'createToken'>> {
  return changeAccess(database, async (sql) => {
    const all = await listTokens(sql);
    const active = all.filter(({ state }) => state === 'active');
    const first = all.length === 0;
    const conflict = (words: string): ProblemError => new ProblemError('conflict', words);
    if (first && role !== 'operator')
      throw conflict("The first token makes tokens required, so it must be an operator's.");
    if (active.some((other) => other.name === name))
      throw conflict(`A token is already named ${name}. Revoke it, or choose another name.`);
    if (active.length >= limits.tokens)
      throw conflict(`There are ${limits.tokens} active tokens. Revoke one first.`);

    const secret = newSecret('gw');
    const [token] = await tokensFrom(
      sql,
      `INSERT INTO tokens
         (id, hash, name, role, cluster, description, supplied, "createdAt", "createdBy", "expiresAt")
       VALUES (gen_random_uuid(), $1, $2, $3, $4, $5, false, now(), $6, now() + $7 * interval '1 ms')
       RETURNING ${SHOWN}`,
      [
        hashOf(secret),
        name,
        role,
        cluster,
        description,
        actor,
        expiresIn === undefined ? null : parseDuration(expiresIn),
      ],
    );
    return { token: token as Token, secret, first };
  });
}

export function revokeToken(database: Database, name: string, actor: string): Promise<Token> {
  return changeAccess(database, async (sql) => {
    const [token] = await tokensFrom(
      sql,
      `UPDATE tokens SET "revokedAt" = now(), "revokedBy" = $2
       WHERE name = $1 AND ${ACTIVE} RETURNING ${SHOWN}`,
      [name, actor],
    );
    if (!token) throw new ProblemError('not-found', 'No active token has this name.');
    return token;
  });
}

/**
 * Makes the supplied tokens equal to `wanted`, and gives the names of those that an operator has revoked,
 * which stay revoked. One that only left the list comes back with it, so that a rollback works.
 */
export function supplyTokens(
  database: Database,
  wanted: readonly SuppliedToken[],
): Promise<string[]> {
  return changeAccess(database, async (sql) => {
    const note = (
      action: string,
      { name, role, cluster }: Omit<SuppliedToken, 'hash'>,
    ): Promise<number> =>
      record(sql, {
        actor: SETTINGS,
        action,
        subject: name,
        cluster,
        detail: `role=${role}`,
        status: 200,
      });
    const withdrawn = await tokensFrom(
      sql,
      `UPDATE tokens SET "revokedAt" = now(), "revokedBy" = $2
       WHERE supplied AND ${ACTIVE} AND hash <> ALL ($1) RETURNING ${SHOWN}`,
      [wanted.map(({ hash }) => hash), SETTINGS],
    );
    for (const token of withdrawn) await note('revokeToken', token);

    const revoked: string[] = [];
    for (const token of wanted) {
      const { hash, name, role, cluster } = token;
      const [clash] = await sql.query(
        `SELECT FROM tokens WHERE NOT supplied AND (hash = $1 OR name = $2 AND ${ACTIVE})`,
        [hash, name],
      );
      if (clash) {
        throw new StartError(
          `The supplied token ${name} has the name or the secret of one that \`token create\` made. Give it its own.`,
        );
      }
      const [known] = await tokensFrom(sql, `SELECT ${SHOWN} FROM tokens WHERE hash = $1`, [hash]);
      if (known?.revokedBy && known.revokedBy !== SETTINGS) {
        revoked.push(name);
        continue;
      }
      const same = known?.name === name && known.role === role && known.cluster === cluster;
      if (same && known.state === 'active') continue;
      await sql.query(
        `INSERT INTO tokens (id, hash, name, role, cluster, description, supplied, "createdAt", "createdBy")
         VALUES (gen_random_uuid(), $1, $2, $3, $4, '', true, now(), $5)
         ON CONFLICT (hash) DO UPDATE
           SET name = $2, role = $3, cluster = $4, "revokedAt" = NULL, "revokedBy" = NULL`,
        [hash, name, role, cluster, SETTINGS],
      );
      await note('createToken', token);
    }
    return revoked;
  });
}

/** It skips a locked row rather than wait, since every part writes these rows in its own order. */
export async function markUsed(sql: Sql, ids: readonly string[]): Promise<void> {
  await sql.query(
    `UPDATE tokens SET "lastUsedAt" = now()
     WHERE id IN (SELECT id FROM tokens WHERE id = ANY ($1) FOR UPDATE SKIP LOCKED)`,
    [ids],
  );
}
