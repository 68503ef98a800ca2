import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeTable } from '../server/gateway/table/saved-table.ts';
import { certificateFor } from './support/certificate.ts';
import { startCluster } from './support/cluster.ts';
import { startDns } from './support/dns.ts';
import { openSocket } from './support/gremlin-socket.ts';
import { http } from './support/http.ts';
import { Part } from './support/part.ts';
import { findProgram } from './support/programs.ts';
import { freePort, scratchFolder } from './support/scratch.ts';
import { tableOf } from './support/table.ts';
import { until } from './support/until.ts';

const NAME = 'graphs.test';

test.skipIf(!findProgram('openssl'))(
  'agents and gateways take a certificate that has the DNS name and not the address',
  async () => {
    const [folder, files] = [scratchFolder(), certificateFor(NAME)];
    const [cert, key] = [readFileSync(files.cert), readFileSync(files.key)];
    // A caller that refuses the certificate sends nothing.
    const asked = new Set<string | undefined>();
    const server = createServer({ cert, key }, ({ url, headers }, response) => {
      asked.add(url).add(headers.upgrade && headers['user-agent']);
      response.end('{}');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as AddressInfo;
    const dns = await startDns({ [NAME]: ['127.0.0.1'] });
    const cluster = await startCluster({ servers: 0 });
    onTestFinished(async () => {
      await Promise.all([cluster.stop(), dns.stop()]);
      server.close();
    });

    const env = { NODE_EXTRA_CA_CERTS: files.cert, GRAPHWARDEN_ENGINE_PASSWORD: 'any' };
    const found = ['--server', `dns+https://${NAME}:${port}`, '--dns-server', dns.address];
    await cluster.api.declareCluster({ params: cluster.params, body: { engine: 'builtin' } });
    const [gateway] = await Promise.all([
      cluster.addGateway({ env }),
      ...['hugegraph', 'janusgraph'].map((engine) => {
        const master = engine === 'hugegraph' ? ['--master', `https://${NAME}:${port}`] : [];
        const flags = ['--engine', engine, '--cluster', engine, ...found, ...master];
        return cluster.addAgent({ flags, env });
      }),
    ]);
    await expect.poll(() => [...asked]).toEqual(expect.arrayContaining(['/versions', '/gremlin']));

    const body = {
      ...{ url: `https://127.0.0.1:${port}`, gremlinUrl: null, dnsName: NAME },
      ...{ version: null, capabilities: null, error: null, incarnation: randomUUID() },
      watch: { connected: true, position: null, reconnects: 0 },
    };
    await cluster.api.joinReplica({ params: { ...cluster.params, replica: 'found' }, body });
    await until('the gateway reaches it', async () => {
      await http('GET', `${gateway.url}/anything`);
      return asked.has('/anything');
    });

    const replicas = { found: { url: body.url, gremlinUrl: body.url, dnsName: NAME } };
    const table = tableOf({ engine: 'janusgraph', replicas });
    await writeTable(join(folder, 'gateway-local-alone.table'), table);
    const flags = [
      ...['gateway', '--engine', 'janusgraph', '--id', 'alone', '--port', 0, '--metrics-port', 0],
      ...['--data-dir', folder, '--coordinator', `http://127.0.0.1:${await freePort()}`],
    ];
    const alone = await new Part(flags, env).start();
    onTestFinished(() => alone.kill());
    const client = await openSocket(alone.url, { 'user-agent': 'a driver' });
    client.send('eval', { gremlin: '1' });
    await until("a client's WebSocket reaches it", () => asked.has('a driver'));
    client.socket.terminate();
  },
);
