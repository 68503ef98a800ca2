import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import type { AddressInfo } from 'node:net';
import { pipeline, Transform } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { startCluster } from './support/cluster.ts';
import { graphClient } from './support/native.ts';
import { hasPostgres, startPostgres } from './support/postgres.ts';
import { until } from './support/until.ts';

test.skipIf(!hasPostgres)(
  'a server that resumes in the middle of a schema change does not undo a newer one',
  async () => {
    const postgres = await startPostgres();
    // It holds back one BEGIN, so that the server has its leave to write and no lock.
    let onBegin: ((release: () => void) => void) | undefined;
    let endings = 0;
    const proxy = createServer((client) => {
      let held = false;
      const gate = new Transform({
        transform(chunk, _, pass) {
          if (held && /COMMIT|ROLLBACK/.test(chunk)) endings++;
          if (!onBegin || !chunk.includes('BEGIN')) return pass(null, chunk);
          onBegin(() => pass(null, chunk));
          [onBegin, held] = [undefined, true];
        },
      });
      pipeline(client, gate, connect(postgres.port, '127.0.0.1'), client, () => {});
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const cluster = await startCluster({ database: postgres, servers: 0 });
    onTestFinished(async () => {
      await cluster.stop();
      proxy.close();
    });
    const { port } = proxy.address() as AddressInfo;
    const DATABASE_URL = postgres.url.replace(`:${postgres.port}/`, `:${port}/`);
    const late = await cluster.addServer({ env: { DATABASE_URL } });
    const other = await cluster.addServer();
    const params = cluster.graph('shop');
    const schema = { properties: { name: 'text', city: 'text' } } as const;
    await cluster.api.createGraph({ params, body: { schema } });
    const search = (property: string) =>
      cluster.api.changeSchema({
        params,
        body: { schema: { search: { people: { on: 'vertices', properties: [property] } } } },
      });

    // The work goes to the server that is not drained. If that one stalls, it comes back from the frozen one.
    await cluster.api.drainReplica({ params: { ...cluster.params, replica: 'server-2' } });
    other.freeze();
    const begun = new Promise<() => void>((resolve) => (onBegin = resolve));
    const first = search('name');
    const release = await begun;
    late.freeze();
    other.thaw();
    await first;
    await search('city');
    late.thaw();
    release();
    await until('its transaction has ended', () => endings);

    const { searchindexes } = await graphClient(other.url, 'shop').ok('GET', '/schema');
    expect(searchindexes).toMatchObject([{ name: 'people', properties: ['city'] }]);
  },
);
