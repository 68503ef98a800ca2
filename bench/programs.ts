import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../e2e/support/programs.ts';
import { cacheFolder, freePort, scratchFolder } from '../e2e/support/scratch.ts';
import { until } from '../e2e/support/until.ts';

async function serve(program: string, args: string[], readyUrl: string) {
  const child = spawn(program, args, { stdio: 'ignore' });
  process.once('exit', () => child.kill());
  await until(`${program} answers`, () => fetch(readyUrl));
  return { pid: child.pid!, stop: async () => void (child.kill() && (await once(child, 'exit'))) };
}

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

/** nginx with one worker and no access log. `sites` is the rest of its `http` block. */
export function runNginx(sites: string, readyUrl: string) {
  const program = findProgram('nginx', ['/usr/sbin']);
  if (!program) throw new Error('This benchmark needs nginx.');
  const folder = scratchFolder();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid pid; error_log stderr; events { worker_connections 1000; }
     http { access_log off; ${temporary.join(' ')} ${sites} }`,
  );
  return serve(program, ['-p', folder, '-e', 'stderr', '-c', 'nginx.conf'], readyUrl);
}

/** nginx going round each list of servers. It names the one that answered in `x-upstream`. */
export async function startNginx(...pools: string[][]) {
  const ports = await Promise.all(pools.map(() => freePort()));
  const sites = pools.map(
    (urls, place) => `
      upstream pool${place} { ${urls.map((url) => `server ${new URL(url).host};`).join(' ')} }
      server {
        listen 127.0.0.1:${ports[place]};
        location / { proxy_pass http://pool${place}; add_header x-upstream $upstream_addr always; }
      }`,
  );
  const urls = ports.map((port) => `http://127.0.0.1:${port}`);
  return { urls, ...(await runNginx(sites.join(''), urls[0])) };
}
