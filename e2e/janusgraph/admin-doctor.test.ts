import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import type { AddressInfo, Server, Socket } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { janusgraphAdmin } from '../../server/engines/janusgraph/admin.ts';
import { freshGraph } from '../support/janus-cluster.ts';
import { credentials, engineEnv, servers } from '../support/janusgraph.ts';
import { runCli } from '../support/part.ts';
import { removeFolder, scratchFolder } from '../support/scratch.ts';

const folder = scratchFolder();
const { signal } = new AbortController();
afterAll(() => removeFolder(folder));

/** Passes a connection on to the first server, and its answers back through `rewrite`. */
const relay =
  (rewrite = (answer: Buffer) => answer) =>
  (caller: Socket) => {
    const server = connect(servers[0].port, servers[0].host);
    caller.pipe(server).on('data', (answer) => caller.write(rewrite(answer)));
    for (const socket of [caller, server])
      for (const event of ['error', 'close'])
        socket.on(event, () => [caller, server].forEach((one) => one.destroy()));
  };

async function portOf(proxy: Server) {
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  return (proxy.address() as AddressInfo).port;
}

async function doctor(url: string, env: object = {}) {
  const flags = ['--engine', 'janusgraph', '--server', url, '--json'];
  return JSON.parse((await runCli(['doctor', ...flags], { ...engineEnv, ...env })).stdout);
}

test('a server behind TLS is trusted only with its private authority, and needs the password', async () => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(folder, name));
  const request =
    'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=janus -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], {
    stdio: 'ignore',
  });
  const proxy = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, relay());
  const url = `https://127.0.0.1:${await portOf(proxy)}`;

  const [trusting, wary, wrong] = await Promise.all([
    doctor(url, { NODE_EXTRA_CA_CERTS: cert }),
    doctor(url),
    doctor(url, { NODE_EXTRA_CA_CERTS: cert, GRAPHWARDEN_ENGINE_PASSWORD: 'hunter2' }),
  ]);
  expect(trusting.servers).toMatchObject([{ version: '1.1.0' }]);
  expect(trusting.graphs).toBeGreaterThan(0);
  expect(wary.findings).toMatchObject([
    { detail: expect.stringMatching(/self-signed.*NODE_EXTRA_CA_CERTS/) },
  ]);
  expect(wrong.findings).toMatchObject([
    { detail: expect.stringMatching(/refused the credentials/) },
  ]);
  expect(JSON.stringify(wrong)).not.toContain('hunter2');
});

test('an untested version is named, and gets nothing that relies on its internals', async () => {
  const newer = (answer: Buffer) =>
    Buffer.from(answer.toString('latin1').replace('"1.1.0', '"9.9.9'), 'latin1');
  const url = `http://127.0.0.1:${await portOf(createServer(relay(newer)))}`;
  const admin = janusgraphAdmin({ id: 'newer', url, gremlinUrl: url, master: false, credentials });
  const graph = { ...freshGraph('any'), name: 'graph', origin: 'adopted' as const };

  expect(await admin.diagnose(signal)).toMatchObject([
    { kind: 'untestedVersion', summary: expect.stringContaining('9.9.9') },
  ]);
  expect((await admin.prove(graph, signal)).fingerprint).toMatch(/^[0-9a-f]{32}$/);
  expect(await admin.refresh(graph, { expected: null, mayWrite: true }, signal)).toBe(false);
  const untested = /tested only on 1.1.0. This server runs 9.9.9/;
  await expect(admin.create(freshGraph('any'), {}, signal)).rejects.toThrow(untested);
  await expect(admin.drop(graph, signal)).rejects.toThrow(untested);
  const reports: any[] = [];
  const agent: any = {
    api: { reportClosing: (report: object) => reports.push(report) },
    mirror: { changed: { until: () => ({ id: 'one', instances: ['any'] }) } },
    session: {},
  };
  await admin.remedies!(agent)(signal);
  expect(reports[0].body.outcome).toEqual({
    closed: [],
    error: expect.stringMatching(untested),
    refused: true,
  });
});
