import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { startCluster } from './support/cluster.ts';
import { findProgram } from './support/programs.ts';
import { cacheFolder, root, scratchFolder } from './support/scratch.ts';

const VERSION = '1.7.1';
const python3 = findProgram('python3');
const run = promisify(execFile);

/** An interpreter that has the client. It is installed once, and again if that was interrupted. */
async function installClient() {
  const folder = join(cacheFolder, `hugegraph-python-${VERSION}`);
  const [python, installed] = [join(folder, 'bin/python'), join(folder, 'installed')];
  if (!existsSync(installed) || !existsSync(python)) {
    await run(python3!, ['-m', 'venv', '--clear', folder]);
    await run(python, ['-m', 'pip', 'install', '--quiet', `hugegraph-python==${VERSION}`]);
    writeFileSync(installed, '');
  }
  return python;
}

test.skipIf(!python3)(
  "HugeGraph's Python client manages schema, vertices and edges",
  { timeout: 300_000 },
  async () => {
    const python = await installClient();
    const cluster = await startCluster({ servers: 1 });
    onTestFinished(() => cluster.stop());
    await cluster.api.createGraph({ params: cluster.graph('python') });
    // The client writes its log into the working folder.
    const { stdout } = await run(
      python,
      [join(root, 'e2e/python-client.py'), cluster.servers[0].url],
      { cwd: scratchFolder() },
    );
    expect(stdout).toMatch(/^finished$/m);
  },
);
