import { join } from 'node:path';
import type { Api } from '../../client/api.ts';
import { newToken } from '../../contract/api/access.ts';
import { badInput, fieldErrors, isProblem } from '../../contract/api/problem.ts';
import { createLog } from '../../runtime/log.ts';
import { record, recordOutcome } from '../../store/access/audit.ts';
import type { NewEntry } from '../../store/access/audit.ts';
import { createToken, listTokens, revokeToken } from '../../store/access/tokens.ts';
import type { Database } from '../../store/database.ts';
import { openDatabase } from '../../store/open.ts';
import { databaseUrl } from '../options.ts';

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

/** The token routes with no coordinator: on DATABASE_URL, or else on the embedded database in `dataDir`. */
export async function withTokenStore<T>(
  dataDir: string,
  actor: string,
  use: (api: TokenApi) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const source = process.env.DATABASE_URL
    ? { url: databaseUrl(), stopped: Promise.resolve() }
    : await import('../../store/embedded/embedded.ts').then(({ reachEmbeddedDatabase }) =>
        reachEmbeddedDatabase(join(dataDir, 'database'), stop.signal),
      );
  try {
    const database = await openDatabase({ url: source.url, log: createLog('token') }, stop.signal);
    return await use(tokenApi(database, actor)).finally(() => database.close());
  } finally {
    stop.abort();
    await source.stopped;
  }
}
