import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from './programs.ts';
import { freePort, scratchFolder } from './scratch.ts';
import { serve } from './serve.ts';

/** nginx with one worker and no access log. `sites` is the rest of its `http` block. */
export function runNginx(sites: string, readyUrl: string) {
  const program = findProgram('nginx', ['/usr/sbin']);
  if (!program) throw new Error('This needs nginx.');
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
