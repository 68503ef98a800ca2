// Three servers that answer at once with nothing, so that only the proxy counts.
import { freePort } from '../../e2e/support/scratch.ts';
import { runNginx } from '../../e2e/support/nginx.ts';
import { READ, startBalancer, startLoneGateway } from './proxies.ts';
import { compare } from './throughput.ts';

export async function measureEmpty() {
  const ports = [await freePort(), await freePort(), await freePort()];
  const urls = ports.map((port) => `http://127.0.0.1:${port}`);
  const listens = ports.map((port) => `listen 127.0.0.1:${port};`).join(' ');
  const servers = await runNginx(
    `keepalive_requests 1000000000; server { ${listens} return 200; }`,
    urls[0],
  );
  const proxies = {
    nginx: await startBalancer(urls),
    gateway: await startLoneGateway(urls),
    'gateway, two workers': await startLoneGateway(urls, ['--workers', 2]),
  };
  try {
    await compare(
      {
        id: 'gateway.empty',
        label: "Throughput with an empty reply, against nginx's",
        target: 0.5,
      },
      proxies,
      { path: READ, expected: '', connections: 64, warmUpRounds: 4, rounds: 16 },
    );
  } finally {
    await Promise.all([servers, ...Object.values(proxies)].map((one) => one.stop()));
  }
}
