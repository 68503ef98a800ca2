import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { startCluster } from './support/cluster.ts';
import { python3, pythonWith } from './support/python.ts';
import { root, scratchFolder } from './support/scratch.ts';

const run = promisify(execFile);

test.skipIf(!python3)(
  "HugeGraph's Python client manages schema, vertices and edges",
  { timeout: 300_000 },
  async () => {
    const python = await pythonWith('hugegraph-python', '1.7.1');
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
