import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startDatabase } from './support/database.ts';
import type { TestDatabase } from './support/database.ts';
import { http } from './support/http.ts';
import { Part, runCli } from './support/part.ts';
import { findProgram } from './support/programs.ts';
import { scratchFolder } from './support/scratch.ts';
import { bearer, secrets } from './support/tokens.ts';
import { until } from './support/until.ts';

/** Reserved for documentation: no machine has it, so not even a broken check could bind it. */
const ELSEWHERE = '192.0.2.1';

const folder = scratchFolder();
let database: TestDatabase;
beforeAll(async () => void (database = await startDatabase()));
afterAll(() => database?.stop());

const cli = (args: (string | number)[], env = {}) =>
  runCli(args, { DATABASE_URL: database.url, ...env });

async function start(args: (string | number)[], env = {}) {
  const part = new Part([...args, '--port', 0], { DATABASE_URL: database.url, ...env });
  onTestFinished(() => part.kill());
  return part.start();
}

const statusOf = async (url: string, token?: string) =>
  (await http('GET', `${url}/api/v1/session`, undefined, token ? bearer(token) : {})).status;

test('with no token, nothing that takes callers listens beyond loopback', async () => {
  const parts = [['coordinator'], ['server', '--id', 'a'], ['gateway', '--data-dir', folder]];
  const nowhere = { GRAPHWARDEN_URL: 'http://127.0.0.1:1' };
  for (const ended of await Promise.all(
    parts.map((args) => cli([...args, '--host', ELSEWHERE], nowhere)),
  )) {
    expect(ended.code).toBe(1);
    expect(ended.stderr).toMatch(
      /^graphwarden: Refusing to listen on 192\.0\.2\.1.*GRAPHWARDEN_TOKEN/,
    );
  }
});

test('the first token closes a running coordinator, and supplied ones follow their list', async () => {
  const open = await start(['coordinator']);
  expect(await statusOf(open.url)).toBe(200);
  const lockout = await http('POST', `${open.url}/api/v1/tokens`, { name: 'v', role: 'viewer' });
  expect(lockout.status).toBe(409);

  const made = await cli(['token', 'create', 'root', '--role', 'operator', '--database']);
  expect(made.stderr).toContain('every caller needs a token');
  const root = made.stdout.trim();
  await until('it needs a token', async () => (await statusOf(open.url)) === 401);
  const { body } = await http('GET', `${open.url}/api/v1/audit?limit=1`, undefined, bearer(root));
  expect(body.items).toMatchObject([{ action: 'createToken', subject: 'root', status: 200 }]);

  const file = join(folder, 'tokens');
  const supply = (list: string) => {
    writeFileSync(file, list);
    return start(['coordinator', '--tokens-file', file]);
  };
  const [ann, bob] = [`ann:operator=${secrets.operator}`, `bob:viewer=${secrets.viewer}`];
  await (await supply(`${ann} ${bob}`)).kill();
  await http('DELETE', `${open.url}/api/v1/tokens/bob`, undefined, bearer(root));
  const rotated = await supply(`ann:operator=${secrets.stranger} ${bob}`);
  const statuses = (url: string) =>
    Promise.all(
      [secrets.operator, secrets.stranger, secrets.viewer, root].map((token) =>
        statusOf(url, token),
      ),
    );
  expect(await statuses(rotated.url)).toEqual([401, 200, 401, 200]);
  expect(rotated.output).toContain('bob has been revoked');
  expect(await statuses((await supply(ann)).url), 'after a rollback').toEqual([200, 401, 401, 200]);
});

const supplied = {
  GRAPHWARDEN_TOKENS: `ann:operator=${secrets.operator} pods:agent:local=${secrets.agent}`,
};

test('a token that calls too fast gets 429 and holds up no other, and old audit entries go', async () => {
  await database.query(
    `INSERT INTO audit_entries (at, actor, action) VALUES
       (now() - interval '25 h', 'past', 'old'), (now() - interval '23 h', 'past', 'recent')`,
  );
  const { url } = await start(
    ['coordinator', '--rate-limit', 1, '--audit-retention', '1d'],
    supplied,
  );
  const answers = await Promise.all(
    Array.from({ length: 60 }, () =>
      http('GET', `${url}/api/v1/session`, undefined, bearer(secrets.operator)),
    ),
  );
  expect(answers.filter(({ status }) => status === 200).length).toBeGreaterThanOrEqual(10);
  const limited = answers.find(({ status }) => status === 429);
  expect([limited?.body.code, limited?.headers.get('retry-after')]).toEqual(['rate-limited', '1']);
  expect(await statusOf(url, secrets.agent), 'known, and not limited').toBe(403);

  await expect
    .poll(() => database.query(`SELECT action FROM audit_entries WHERE actor = 'past'`))
    .toEqual([{ action: 'recent' }]);
});

test.skipIf(!findProgram('openssl'))(
  'every part serves and calls over TLS, and takes up a renewed certificate',
  async () => {
    const openssl = (args: string) =>
      execFileSync('openssl', args.split(' '), { cwd: folder, stdio: 'ignore' });
    const make = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1';
    const issue = () =>
      openssl(
        `${make} -CA ca -CAkey ca.key -keyout key -out cert -subj /CN=part -addext subjectAltName=IP:127.0.0.1,DNS:localhost`,
      );
    openssl(`${make} -keyout ca.key -out ca -subj /CN=authority`);
    issue();
    const [ca, cert, key] = ['ca', 'cert', 'key'].map((name) => join(folder, name));
    const tls = ['--tls-cert', cert, '--tls-key', key];
    const trust = { NODE_EXTRA_CA_CERTS: ca };
    async function call(method: string, url: string) {
      const options = {
        method,
        ca: readFileSync(ca),
        headers: bearer(secrets.operator),
        agent: false,
      };
      const [response] = (await once(request(url, options).end(), 'response')) as IncomingMessage[];
      const serial = (response.socket as TLSSocket).getPeerCertificate().serialNumber;
      return { status: response.resume().statusCode, headers: response.headers, serial };
    }

    const { url } = await start(['coordinator', ...tls], supplied);
    const tokenFile = join(folder, 'token');
    writeFileSync(tokenFile, `\uFEFF${secrets.agent}\r\n`);
    const member = ['--coordinator', url, '--token-file', tokenFile, ...tls];
    const [server, gateway] = await Promise.all([
      start(['server', '--id', 'a', '--advertise', 'localhost', ...member], trust),
      start(['gateway', '--metrics-port', 0, '--data-dir', folder, ...member], trust),
    ]);
    expect(server.url).toMatch(/^https:\/\/localhost:\d+$/);
    await until(
      'the gateway reaches the server',
      async () => (await call('GET', `${gateway.url}/graphs`)).status === 200,
    );
    expect((await call('GET', `${gateway.metricsUrl}/readyz`)).status).toBe(200);

    const operator = { GRAPHWARDEN_URL: url, GRAPHWARDEN_TOKEN: secrets.operator };
    const [trusting, wary, mismatched] = await Promise.all([
      cli(['graph', 'create', 'safe'], { ...operator, ...trust }),
      cli(['graph', 'list'], operator),
      cli(['coordinator', '--port', 0, '--tls-cert', cert, '--tls-key', `${ca}.key`]),
    ]);
    expect(trusting.stdout).toContain('is READY');
    expect(wary).toMatchObject({ code: 6, stderr: expect.stringContaining('certificate') });
    expect(mismatched).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Cannot use the certificate'),
    });

    const { headers } = await call('POST', `${url}/api/v1/session`);
    expect(headers['set-cookie']?.[0]).toContain('; Secure');
    expect(headers['strict-transport-security']).toContain('max-age');

    issue();
    const { serialNumber } = new X509Certificate(readFileSync(cert));
    await until(
      'the new certificate is served',
      async () => (await call('GET', `${url}/healthz`)).serial === serialNumber,
    );
  },
);
