import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { graphOn, person, vertexPath } from './support/builtin.ts';
import { startCluster } from './support/cluster.ts';
import { startEmbedded } from './support/database.ts';
import { Part, runCli } from './support/part.ts';
import { hasPostgres, queryOnce, startPostgres } from './support/postgres.ts';
import type { Postgres } from './support/postgres.ts';
import { scratchFolder } from './support/scratch.ts';
import { until } from './support/until.ts';

/** Every row and sequence, read with no help from the product. */
async function contents(url: string) {
  const all: Record<string, unknown> = {
    sequences: await queryOnce(url, 'SELECT sequencename, last_value FROM pg_sequences ORDER BY 1'),
  };
  const own = `SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('_prisma_migrations', 'theirs')`;
  for (const { tablename } of await queryOnce(url, own))
    all[tablename] = (await queryOnce(url, `SELECT * FROM ${tablename}`))
      .map((row) => JSON.stringify(row))
      .sort();
  return all;
}

describe.skipIf(!hasPostgres)('a backup', () => {
  const file = join(scratchFolder(), 'backup.gz');
  const odd = 'Zoë "(,)" \\ \n\u2028 ☃';
  let postgres: Postgres;
  let stored: Awaited<ReturnType<typeof contents>>;
  let id: string;
  const onPostgres = (...args: string[]) => runCli(args, { DATABASE_URL: postgres.url });

  beforeAll(async () => {
    const database = await startEmbedded();
    const cluster = await startCluster({ database, servers: 1 });
    const schema = { search: { names: { on: 'vertices' as const, properties: ['name'] } } };
    const body = { template: 'social' as const, schema, index: { mode: 'deferred' as const } };
    await cluster.api.createGraph({ params: cluster.graph('moved'), body });
    const graph = graphOn(cluster.servers[0], 'moved');
    await graph.ok(
      'POST',
      '/graph/vertices/batch',
      Array.from({ length: 250 }, (_, n) => person(`p${n}`)),
    );
    ({ id } = await graph.ok('POST', '/graph/vertices', person(odd)));
    await Promise.all([...cluster.servers, ...cluster.coordinators].map((part) => part.kill()));
    stored = await contents(database.url);
    expect(await runCli(['backup', file, ...database.part.args.slice(1)])).toMatchObject({
      code: 0,
    });
    await cluster.stop();
    postgres = await startPostgres({ migrated: false });
    await postgres.query('CREATE TABLE theirs (note text)');
  });
  afterAll(() => postgres.stop());

  test.each([
    ['is cut short', () => readFileSync(file).subarray(0, -200), 'damaged'],
    ['is text', () => 'hello', 'not a backup'],
    ['is another archive', () => gzipSync('hello'), 'not a backup'],
    [
      'is newer',
      () => gzipSync('{"graphwardenBackup":1,"migrations":["9999_x"],"sequences":{}}'),
      'does not know',
    ],
  ])('that %s is refused, and leaves nothing', async (_, bytes, words) => {
    writeFileSync(`${file}.bad`, bytes());
    const { code, stderr } = await onPostgres('restore', `${file}.bad`);
    expect([code, stderr]).toEqual([1, expect.stringMatching(`^graphwarden: .*${words}.*\n$`)]);
    expect(
      await postgres.query(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`),
    ).toHaveLength(1);
  });

  test('moves the embedded database to PostgreSQL and back, whole, and overwrites neither', async () => {
    expect(statSync(file).mode & 0o077).toBe(0);
    expect(await onPostgres('restore', file)).toMatchObject({ code: 0, stderr: '' });
    expect(await contents(postgres.url)).toEqual(stored);
    expect((await onPostgres('restore', file)).stderr).toContain('Restore into a new database');
    expect((await onPostgres('backup', `${file}/below`)).stderr).toMatch(
      /^graphwarden: Cannot write/,
    );

    const folder = scratchFolder();
    expect((await runCli(['backup', file, '--data-dir', folder])).stderr).toContain(
      'holds no database',
    );
    await onPostgres('backup', `${file}.2`);
    expect(await runCli(['restore', `${file}.2`, '--data-dir', folder])).toMatchObject({ code: 0 });
    const embedded = await new Part(['database', '--data-dir', folder]).start();
    onTestFinished(() => embedded.kill());
    expect(await contents(embedded.url)).toEqual(stored);

    const cluster = await startCluster({ database: { ...postgres, async stop() {} }, servers: 1 });
    onTestFinished(() => cluster.stop());
    const moved = graphOn(cluster.servers[0], 'moved');
    const { properties } = await until('it is served', () => moved.ok('GET', vertexPath(id)));
    expect(properties.name).toBe(odd);
  });
});
