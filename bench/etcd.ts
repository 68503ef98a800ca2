import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder, freePort, scratchFolder } from '../e2e/support/scratch.ts';
import { serve } from '../e2e/support/serve.ts';

/** One etcd member with its default durability. It comes from conda-forge unless ETCD names the program. */
export async function startEtcd() {
  const prefix = join(cacheFolder, 'etcd');
  const program = process.env.ETCD ?? join(prefix, 'bin/etcd');
  if (!existsSync(program))
    execFileSync('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', 'etcd']);
  const [url, peer] = [await freePort(), await freePort()].map(
    (port) => `http://127.0.0.1:${port}`,
  );
  const flags = {
    'data-dir': scratchFolder(),
    'listen-client-urls': url,
    'advertise-client-urls': url,
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `default=${peer}`,
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const version = execFileSync(program, ['--version'], { encoding: 'utf8' }).match(/[\d.]+/)![0];
  return { url, version, ...(await serve(program, args, `${url}/health`)) };
}
