import { join } from 'node:path';
import { Part } from '../../e2e/support/part.ts';
import { freePort, scratchFolder } from '../../e2e/support/scratch.ts';
import { tableOf } from '../../e2e/support/table.ts';
import { writeTable } from '../../server/gateway/table/saved-table.ts';
import { runNginx } from '../../e2e/support/nginx.ts';

export interface Proxy {
  url: string;
  pid: number;
}

/** A read of the graph that `startLoneGateway` knows. */
export const READ = '/graphspaces/DEFAULT/graphs/g/graph/vertices/1';

/** nginx at its best: it keeps its connections on both sides, for any number of requests. */
export async function startBalancer(servers: string[], method: '' | 'least_conn;' = '') {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const sites = `
    keepalive_requests 1000000000;
    upstream pool {
      ${method}
      ${servers.map((server) => `server ${new URL(server).host};`).join(' ')}
      keepalive 256;
      keepalive_requests 1000000000;
    }
    server {
      listen 127.0.0.1:${port};
      location / { proxy_pass http://pool; proxy_http_version 1.1; proxy_set_header connection ""; }
    }`;
  return { url, ...(await runNginx(sites, url)) };
}

/** A gateway in front of stand-ins, which have no agents: it routes by a saved table. */
export async function startLoneGateway(servers: string[]) {
  const folder = scratchFolder();
  const replicas = Object.fromEntries(
    servers.map((url, place) => [`server-${place + 1}`, { url, gremlinUrl: null }]),
  );
  await writeTable(join(folder, 'gateway-local-bench.table'), tableOf({ replicas }));
  return new Part([
    ...['gateway', '--engine', 'hugegraph', '--id', 'bench', '--data-dir', folder],
    ...['--port', 0, '--metrics-port', 0, '--coordinator', `http://127.0.0.1:${await freePort()}`],
  ]).start();
}
