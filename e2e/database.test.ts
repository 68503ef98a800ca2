import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createApi } from '../server/client/api.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { http } from './support/http.ts';
import { graphClient } from './support/native.ts';
import { Part } from './support/part.ts';
import { hasPostgres, startPostgres } from './support/postgres.ts';
import type { Postgres } from './support/postgres.ts';
import { startProxy } from './support/proxy.ts';
import { root } from './support/scratch.ts';
import { until } from './support/until.ts';

describe.skipIf(!hasPostgres)(
  'three coordinators that start at once on an empty PostgreSQL',
  () => {
    let postgres: Postgres;
    let cluster: Cluster;
    beforeAll(async () => {
      postgres = await startPostgres({ migrated: false });
      cluster = await startCluster({ database: postgres, coordinators: 3, servers: 2 });
    });
    afterAll(() => cluster.stop());

    const putVia = (place: number, name: string, body?: object) =>
      http(
        'PUT',
        cluster
          .graphUrl(name)
          .replace(cluster.coordinators[0].url, cluster.coordinators[place % 3].url),
        body,
      );

    test('apply each migration once', async () => {
      const applied = await postgres.query(
        'SELECT migration_name FROM _prisma_migrations ORDER BY 1',
      );
      const folders = readdirSync(join(root, 'prisma/migrations')).filter(
        (name) => !name.includes('.'),
      );
      expect(applied.map((row) => row.migration_name)).toEqual(folders.sort());
    });

    test('leave the tables that the Prisma schema describes', async () => {
      const args = ['migrate', 'diff', '--from-config-datasource', '--to-schema', 'prisma/schema'];
      const env = { ...process.env, DATABASE_URL: postgres.url, CHECKPOINT_DISABLE: '1' };
      const { stdout } = await promisify(execFile)(
        process.execPath,
        ['node_modules/prisma/build/index.js', ...args],
        { cwd: root, env },
      );
      expect(stdout).toContain('No difference detected');
    });

    test('make one graph of 20 creates that are spread over them', async () => {
      const answers = await Promise.all(
        Array.from({ length: 20 }, (_, place) => putVia(place, 'shared')),
      );
      expect(answers.filter(({ status }) => status === 201)).toHaveLength(1);
      expect(new Set(answers.map(({ body }) => body.uid)).size).toBe(1);
    });

    test('answer 503 while it is down, lose no replica for it, and go on when it is back', async () => {
      const incarnations = async () =>
        (await cluster.api.listReplicas({ params: cluster.params })).items.map((replica) => [
          replica.incarnation,
          replica.since,
        ]);
      const before = await incarnations();
      await postgres.pause();
      const refused = await putVia(0, 'meanwhile');
      expect(refused).toMatchObject({
        status: 503,
        body: { detail: expect.stringContaining('database is unavailable') },
      });
      expect((await http('GET', `${cluster.coordinators[0].url}/api/v1/events`)).status).toBe(503);
      await until('the agents have lost the watch', async () =>
        (await http('GET', `${cluster.servers[0].url}/metrics`)).body.includes(
          'graphwarden_agent_watch_connected 0',
        ),
      );

      await postgres.resume();
      await until(
        'a create succeeds',
        async () => (await putVia(1, 'afterwards')).body.status?.ready === 2,
      );
      expect(await incarnations()).toEqual(before);
    });

    test('follow it back to a backup, and so do the replicas', async () => {
      const restore = await postgres.backUp();
      expect((await putVia(0, 'undone')).status).toBe(201);
      await cluster.servers[0].kill();
      await cluster.servers[0].start();
      await cluster.api.dropGraph({ params: cluster.graph('shared') });
      await restore();

      await until('the replicas serve what the backup has', async () => {
        const ask = (name: string) =>
          cluster.servers.map(
            async ({ url }) => (await graphClient(url, name).call('GET', '/schema')).status,
          );
        return (
          String(await Promise.all([...ask('shared'), ...ask('undone')])) === '200,200,404,404'
        );
      });
      await until(
        'the graph is ready on both',
        async () => (await cluster.untilGraph('shared', 'READY')).status.ready === 2,
      );
      expect((await putVia(2, 'undone', { template: 'social' })).status).toBe(201);
    });

    test.each([
      ['coordinator', ['tokens', 'FROM head', 'leases']],
      ['server', ['tokens']],
      ['indexer', ['indexers']],
    ])('are joined by a new %s whose first reads are cut off', async (name, tables) => {
      const proxy = await startProxy(postgres.url);
      const cuts = tables.map(proxy.cutAt);
      const flags =
        name === 'server' ? ['--id', 'late', '--coordinator', cluster.coordinators[0].url] : [];
      const part = new Part([name, '--port', 0, ...flags], { DATABASE_URL: proxy.url });
      onTestFinished(() => part.kill().then(proxy.stop));
      await Promise.all([part.start(), ...cuts]);
      await until(
        'it is alive',
        async () => (await http('GET', `${part.url}/healthz`)).status === 200,
      );
    });

    test('are not joined by one that is older than the database', async () => {
      const name = '9999_of_a_later_release';
      await postgres.query(
        `INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('later', '', '${name}')`,
      );
      const start = new Part(['coordinator', '--port', 0], { DATABASE_URL: postgres.url }).start();
      await expect(start).rejects.toThrow(`${name}, which this release does not know`);
      await postgres.query(`DELETE FROM _prisma_migrations WHERE id = 'later'`);
    });

    test('leave a column that a later release adds at its default', async () => {
      for (const table of ['clusters', 'events'])
        await postgres.query(`ALTER TABLE ${table} ADD later int DEFAULT 7`);
      const coordinator = await new Part(['coordinator', '--port', 0], {
        DATABASE_URL: postgres.url,
      }).start();
      onTestFinished(() => coordinator.kill());
      await createApi({ urls: [coordinator.url] }).declareCluster({
        params: { cluster: 'later' },
        body: { engine: 'builtin' },
      });
      expect(
        await postgres.query('SELECT later FROM clusters UNION SELECT later FROM events'),
      ).toEqual([{ later: 7 }]);
      for (const table of ['clusters', 'events'])
        await postgres.query(`ALTER TABLE ${table} DROP later`);
    });

    test('are not joined by one whose migration differs', async () => {
      await postgres.query(
        `UPDATE _prisma_migrations SET checksum = 'other' WHERE migration_name LIKE '0001%'`,
      );
      const start = new Part(['coordinator', '--port', 0], { DATABASE_URL: postgres.url }).start();
      await expect(start).rejects.toThrow('another version of the migration 0001_control_plane');
    });
  },
);
