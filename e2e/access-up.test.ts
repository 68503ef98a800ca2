import { expect, onTestFinished, test } from 'vitest';
import { createApi } from '../server/client/api.ts';
import { preparedDataDir } from './support/database.ts';
import { http } from './support/http.ts';
import { graphClient } from './support/native.ts';
import { runCli } from './support/part.ts';
import { bearer } from './support/tokens.ts';
import { startUp } from './support/up.ts';

test('up works with tokens on, which can be made on its embedded database before it starts and while it runs', async () => {
  const dataDir = await preparedDataDir();
  async function create(name: string, role: string) {
    const args = ['token', 'create', name, '--role', role, '--database', '--data-dir', dataDir];
    return (await runCli(args)).stdout.trim();
  }
  const operator = await create('ann', 'operator');
  const up = await startUp(['--data-dir', dataDir], { env: { GRAPHWARDEN_LOG_LEVEL: 'debug' } });
  onTestFinished(() => up.stop());
  const viewer = await create('wallboard', 'viewer');

  expect((await http('GET', `${up.url}/api/v1/clusters`)).status).toBe(401);
  expect((await graphClient(up.gatewayUrl, 'sample').call('GET', '/schema')).status).toBe(401);
  const sample = graphClient(up.gatewayUrl, 'sample', bearer(viewer));
  expect((await sample.ok('GET', '/graph/vertices')).vertices).toHaveLength(6);

  const api = createApi({ urls: [up.url], actor: 'test', token: operator });
  const made = await api.createGraph({ params: { cluster: 'local', space: 'DEFAULT', name: 'g' } });
  expect(made.status).toMatchObject({ state: 'READY', ready: 3 });
  expect((await api.listTokens({})).items.map(({ name }) => name)).toEqual(['ann', 'wallboard']);

  const commandLines = up.parts().map(({ command }) => command);
  expect(commandLines.length).toBeGreaterThan(5);
  expect(JSON.stringify([up.printed, commandLines])).not.toMatch(/gw_[\w-]{43}/);
});
