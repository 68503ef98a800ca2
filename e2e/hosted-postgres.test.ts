import { readFileSync } from 'node:fs';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Database } from '../server/store/database.ts';
import { graphOn, person, vertexPath } from './support/builtin.ts';
import { certificateFor } from './support/certificate.ts';
import { startCluster } from './support/cluster.ts';
import { startLoad } from './support/load.ts';
import { hasPostgres, startPostgres } from './support/postgres.ts';
import type { Postgres } from './support/postgres.ts';
import { until } from './support/until.ts';

const social = { template: 'social' as const };

describe.skipIf(!hasPostgres)('an address means what it does in psql', () => {
  const [ours, other] = [certificateFor('localhost'), certificateFor('localhost')];
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
    await postgres.admin(`CREATE ROLE secure LOGIN PASSWORD 'p#?+ é/'; CREATE ROLE plain LOGIN`);
    await postgres.admin('ALTER SYSTEM SET ssl = on');
    await postgres.pause();
    postgres.write('server.crt', readFileSync(ours.cert));
    postgres.write('server.key', readFileSync(ours.key));
    postgres.write(
      'pg_hba.conf',
      'host all postgres all trust\nhostssl all secure all scram-sha-256\nhostnossl all plain all trust',
    );
    await postgres.resume();
  });
  afterAll(() => postgres.stop());

  async function outcome(address: string) {
    const url = `postgresql://${address}`
      .replace('SECURE', 'secure:p#?+%20%C3%A9%2F')
      .replace('PORT', String(postgres.port))
      .replace('OURS', ours.cert)
      .replace('OTHER', other.cert);
    try {
      const database = new Database({ url, log: pino({ enabled: false }) });
      onTestFinished(() => database.close());
      const [{ ssl }] = await database.query<any>(
        'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()',
      );
      return ssl ? 'encrypted' : 'in clear';
    } catch (error: any) {
      return error.message;
    }
  }

  test.each([
    ['postgres@127.0.0.1:PORT/postgres', 'encrypted'],
    ['plain@127.0.0.1:PORT/postgres', 'in clear'],
    ['postgres@127.0.0.1:PORT/postgres?sslmode=allow', 'in clear'],
    ['SECURE@127.0.0.1:PORT/postgres?sslmode=allow', 'encrypted'],
    ['SECURE@127.0.0.1:PORT/postgres?sslmode=disable', 'no encryption'],
    ['SECURE@127.0.0.1:PORT/postgres?sslmode=require&channel_binding=require', 'encrypted'],
    ['plain@127.0.0.1:PORT/postgres?sslmode=require', 'no pg_hba.conf entry'],
    ['SECURE@127.0.0.1:PORT/postgres?sslmode=require&sslrootcert=OTHER', 'self-signed'],
    ['SECURE@127.0.0.1:PORT/postgres?sslmode=verify-ca&sslrootcert=OURS', 'encrypted'],
    ['SECURE@127.0.0.1:PORT/postgres?sslmode=verify-full&sslrootcert=OURS', 'does not match'],
    ['SECURE@localhost:PORT/postgres?sslmode=verify-full&sslrootcert=OURS', 'encrypted'],
    ['SECURE@localhost:PORT/postgres?sslrootcert=system', 'self-signed'],
    ['secure:wrong@127.0.0.1:PORT/postgres', 'password authentication failed'],
    ['?host=127.0.0.1&port=PORT&user=secure&password=p%23%3F+%20é/&dbname=postgres', 'encrypted'],
    ['h/d?sslmode=verify-ca', 'needs sslrootcert'],
    ['h/d?sslmode=no-verify', 'must have an sslmode of disable, allow'],
    ['h/d?sslrootcert=/nowhere', 'sslrootcert that cannot be read'],
    ['u:100%@h/d', 'Write it as %25'],
    ['u:a/b@h/d', 'with / as %2F'],
  ])('%s: %s', async (address, words) => {
    expect(await outcome(address)).toContain(words);
  });
});

describe.skipIf(!hasPostgres)('PostgreSQL as it is hosted', () => {
  test('a role with its own schema and no rights, in a time zone that is not UTC', async () => {
    const postgres = await startPostgres({ migrated: false });
    await postgres.query('CREATE ROLE warden LOGIN; CREATE SCHEMA AUTHORIZATION warden');
    expect(await postgres.query('SHOW timezone')).toEqual([{ TimeZone: 'Europe/Berlin' }]);
    const database = { ...postgres, url: postgres.url.replace('postgres@', 'warden@') };
    const cluster = await startCluster({ database, servers: 1 });
    onTestFinished(() => cluster.stop());
    const began = new Date(Date.now() - 1000);
    const body = { ...social, config: { description: 'see https://user:secret@host' } };
    await cluster.api.createGraph({ params: cluster.graph('own'), body });

    expect(await postgres.query('SELECT FROM warden.secrets')).toHaveLength(1);
    const ended = new Date(Date.now() + 1000);
    const query = { name: 'own', from: began.toISOString(), to: ended.toISOString() };
    const { items } = await cluster.api.listEvents({ query });
    expect(items).not.toEqual([]);
    expect(items.filter(({ at }) => at < query.from || at > query.to)).toEqual([]);
    expect(await postgres.query(`SELECT FROM pg_tables WHERE schemaname = 'public'`)).toEqual([]);
  });

  test('after a crash, no write waits for a lease that was taken before it', async () => {
    const database = await startPostgres();
    const cluster = await startCluster({ database, servers: 1, gateways: 1 });
    onTestFinished(() => cluster.stop());
    const indexer = await cluster.addIndexer();
    const schema = { search: { names: { on: 'vertices' as const, properties: ['name'] } } };
    const params = cluster.graph('found');
    await cluster.api.createGraph({
      params,
      body: { ...social, schema, index: { mode: 'deferred' } },
    });
    indexer.freeze();
    await graphOn(cluster.servers[0], 'found').ok('POST', '/graph/vertices', person('ann'));
    // What a claim looks like whose acknowledgement had not reached the disk.
    const claim = `UPDATE index_work SET claim = 1, "heldUntil" = now() + interval '1 hour' RETURNING 1`;
    expect(await database.query(claim)).toHaveLength(1);
    await database.crash();
    await database.resume();
    indexer.thaw();
    const search = { params: { ...params, index: 'names' }, query: { text: 'ann' } };
    await until('it is found', async () => (await cluster.api.searchIndex(search)).matches.length);
  });

  test('a failover to a promoted standby under load loses nothing that was acknowledged', async () => {
    const primary = await startPostgres();
    const standby = await primary.standby();
    onTestFinished(() => standby.stop());
    const url = primary.url.replace('@', `@127.0.0.1:${standby.port},`);
    const cluster = await startCluster({ database: { ...primary, url }, servers: 2, gateways: 1 });
    onTestFinished(() => cluster.stop());
    await cluster.api.createGraph({ params: cluster.graph('kept'), body: social });
    const graph = graphOn(cluster.gateways[0], 'kept');
    const loads = [
      startLoad(
        'writes',
        5,
        async (n) => (await graph.ok('POST', '/graph/vertices', person(`p${n}`))).id,
      ),
      startLoad('creates', 100, async (n) => {
        await cluster.api.createGraph({ params: cluster.graph(`g${n}`), body: social });
        return `g${n}`;
      }),
    ];
    await Promise.all(loads.map((load) => load.advanced()));

    await primary.crash();
    await standby.admin('SELECT pg_promote()');
    await Promise.all(loads.map((load) => load.advanced()));
    await Promise.all(loads.map((load) => load.stop()));

    for (const id of loads[0].results) await graph.ok('GET', vertexPath(id));
    for (const name of loads[1].results) await cluster.untilGraph(name, 'READY');
    await until(
      'no alert stays',
      async () => !(await cluster.api.listAlerts({ query: { state: 'open' } })).total,
    );
    expect([...cluster.coordinators, ...cluster.servers].flatMap(({ crashes }) => crashes)).toEqual(
      [],
    );
  });
});
