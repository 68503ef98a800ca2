import type { Api } from '../../client/api.ts';
import { newToken } from '../../contract/api/access.ts';
import { badInput, fieldErrors, isProblem } from '../../contract/api/problem.ts';
import { record, recordOutcome } from '../../store/access/audit.ts';
import type { NewEntry } from '../../store/access/audit.ts';
import { createToken, listTokens, revokeToken } from '../../store/access/tokens.ts';
import type { Database } from '../../store/database.ts';
import { migrate } from '../../store/migrate.ts';
import { withDatabase } from './with-database.ts';

export type TokenApi = Pick<Api, 'createToken' | 'listTokens' | 'revokeToken'>;

function tokenApi(database: Database, actor: string): TokenApi {
  async function audited<T>(entry: Omit<NewEntry, 'actor'>, change: () => Promise<T>): Promise<T> {
    const id = await record(database, { ...entry, actor });
    let status = 500;
    try {
      const result = await change();
      status = 200;
      return result;
    } catch (error) {
      if (isProblem(error)) status = error.problem.status;
      throw error;
    } finally {
      // The entry stands without its status, and a new secret must not be lost to this failure.
      await recordOutcome(database, id, status).catch(() => undefined);
    }
  }
  return {
    createToken({ body }) {
      const { data, error } = newToken.safeParse(body);
      if (error) throw badInput(fieldErrors(error, 'token'));
      const { name: subject, cluster, role } = data;
      return audited({ action: 'createToken', subject, cluster, detail: `role=${role}` }, () =>
        createToken(database, data, actor),
      );
    },
    async listTokens() {
      const items = await listTokens(database);
      return { items, next: null, total: items.length };
    },
    revokeToken: ({ params: { name } }) =>
      audited({ action: 'revokeToken', subject: name }, () => revokeToken(database, name, actor)),
  };
}

/** The token routes with no coordinator. */
export function withTokenStore<T>(
  dataDir: string,
  actor: string,
  use: (api: TokenApi) => Promise<T>,
): Promise<T> {
  return withDatabase(dataDir, async (database) => {
    await migrate(database);
    return use(tokenApi(database, actor));
  });
}
