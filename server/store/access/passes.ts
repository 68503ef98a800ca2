/**
 * A pass lets a coordinator call one cluster's built-in servers in a token's name. The token's own secret
 * would be good everywhere, and any agent's token can register the gateway that the call goes to. Only a
 * pass's hash is stored, so a reader of the database can neither make one nor use one.
 */
import type { Scope } from '../../contract/api/access.ts';
import { coalesce } from '../../runtime/coalesce.ts';
import { hashOf, newSecret } from '../../runtime/credentials.ts';
import type { Sql } from '../database.ts';
import { ACTIVE } from './tokens.ts';

const PREFIX = 'gwp';

/** Runs `call` with a pass for the token with this id. The pass ends with the call, or else after a minute. */
export async function withPass<T>(
  sql: Sql,
  { token, cluster }: { token: string; cluster: string },
  call: (pass: string) => Promise<T>,
): Promise<T> {
  const pass = newSecret(PREFIX);
  await sql.query(
    `WITH expired AS (
       DELETE FROM passes WHERE hash IN (SELECT hash FROM passes WHERE "expiresAt" <= now() FOR UPDATE SKIP LOCKED))
     INSERT INTO passes (hash, token, cluster, "expiresAt") VALUES ($1, $2, $3, now() + interval '1 minute')`,
    [hashOf(pass), token, cluster],
  );
  try {
    return await call(pass);
  } finally {
    // The answer to a write must not be lost to this, and the pass expires anyway.
    await sql.query('DELETE FROM passes WHERE hash = $1', [hashOf(pass)]).catch(() => undefined);
  }
}

/** Gives what the token behind a secret allows, if the secret is a valid pass. */
export type RedeemPass = (secret: string) => Promise<Scope | undefined>;

/** Callers share readings, so any number of guesses keep one query open. */
export function passRedeemer(sql: Sql, cluster: string): RedeemPass {
  const read = coalesce(async () => {
    const rows = await sql.query<Scope & { hash: string }>(
      `SELECT p.hash, t.role, t.cluster
       FROM passes p JOIN (SELECT id, role, cluster FROM tokens WHERE ${ACTIVE}) t ON t.id = p.token
       WHERE p.cluster = $1 AND p."expiresAt" > now()`,
      [cluster],
    );
    return new Map(rows.map(({ hash, ...scope }) => [hash, scope]));
  });
  return async (secret) =>
    secret.startsWith(`${PREFIX}_`) ? (await read()).get(hashOf(secret)) : undefined;
}
