import { limits } from '../../contract/limits.ts';
import { hashOf, newSecret } from '../../runtime/credentials.ts';
import type { Database } from '../database.ts';
import { changeAccess } from './head.ts';

/** Gives the cookie's value. It also clears out ended sessions, and the token's oldest beyond the limit. */
export function startSession(database: Database, token: string): Promise<string> {
  return changeAccess(database, async (sql) => {
    await sql.query(
      `DELETE FROM sessions WHERE "expiresAt" <= now() OR hash IN
         (SELECT hash FROM sessions WHERE token = $1 ORDER BY "expiresAt" DESC OFFSET $2)`,
      [token, limits.sessionsPerToken - 1],
    );
    const secret = newSecret('gws');
    await sql.query(
      `INSERT INTO sessions (hash, token, "expiresAt") VALUES ($1, $2, now() + $3 * interval '1 ms')`,
      [hashOf(secret), token, limits.sessionMs],
    );
    return secret;
  });
}

export async function endSession(database: Database, hash: string): Promise<void> {
  await changeAccess(database, (sql) => sql.query('DELETE FROM sessions WHERE hash = $1', [hash]));
}
