import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { http } from './support/http.ts';
import { graphClient } from './support/native.ts';
import { removeFolder, root, scratchFolder } from './support/scratch.ts';
import { startUp } from './support/up.ts';

test('the packed tarball, installed elsewhere, runs with its dashboard from an empty data folder', async () => {
  const cwd = scratchFolder();
  const npm = (folder: string, ...args: string[]) =>
    promisify(execFile)('npm', args, { cwd: folder });
  const [{ filename, files }] = JSON.parse(
    (await npm(root, 'pack', '--json', '--pack-destination', cwd)).stdout,
  );
  expect(files.map(({ path }: { path: string }) => path)).toContain(
    'dist/engines/hugegraph/admin.js',
  );
  writeFileSync(join(cwd, 'package.json'), '{"private": true}');
  await npm(cwd, 'install', '--prefer-offline', '--no-audit', `./${filename}`);

  const up = await startUp([], { cwd, bin: join(cwd, 'node_modules/.bin/graphwarden') });
  try {
    const page = await http('GET', up.url);
    const script = /src="(\/_next\/[^"]+\.js)"/.exec(page.body)![1];
    expect((await http('GET', up.url + script)).status).toBe(200);
    expect(
      (await graphClient(up.gatewayUrl, 'sample').ok('GET', '/graph/vertices')).vertices,
    ).toHaveLength(6);
  } finally {
    await up.stop();
    removeFolder(cwd);
  }
}, 600_000);
