import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { http } from './http.ts';
import { freePort, scratchFolder } from './scratch.ts';
import { until } from './until.ts';

/** An HTTP server that keeps what is posted to it. `answer` may be replaced, and need not answer. */
export async function startReceiver() {
  const port = await freePort();
  const accept = (response: ServerResponse): unknown => response.end('ok');
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    const taken = receiver.answer === accept;
    receiver.calls.push({ path: request.url!, headers: request.headers, body, taken });
    receiver.answer(response);
  });
  const receiver = {
    url: `http://127.0.0.1:${port}`,
    calls: [] as { path: string; headers: IncomingHttpHeaders; body: any; taken: boolean }[],
    answer: accept,
    heal: () => void (receiver.answer = accept),
    /** The bodies that it took which hold `text`. */
    taken: (text: string) =>
      receiver.calls
        .filter(({ taken, body }) => taken && JSON.stringify(body).includes(text))
        .map(({ body }) => body),
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return receiver;
}

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;

/** The real Alertmanager, alone on loopback, which passes every notification on to `webhook`. */
export async function startAlertmanager(program: string, webhook: string) {
  const folder = scratchFolder();
  const config = {
    route: { receiver: 'test', group_by: ['...'], group_wait: '0s', group_interval: '1s' },
    receivers: [{ name: 'test', webhook_configs: [{ url: webhook }] }],
  };
  writeFileSync(join(folder, 'config.yml'), JSON.stringify(config));
  const address = `127.0.0.1:${await freePort()}`;
  const flags = ['--config.file=config.yml', '--storage.path=data', '--cluster.listen-address='];
  const child = spawn(program, [...flags, `--web.listen-address=${address}`], {
    cwd: folder,
    stdio: 'ignore',
  });
  const stop = () => void child.kill('SIGKILL');
  process.once('exit', stop);
  const url = `http://${address}`;
  await until(
    'Alertmanager is ready',
    async () => (await http('GET', `${url}/-/ready`)).status === 200,
  );
  return {
    url,
    stop,
    /** The alert that fires with this value of a label. */
    firing: async (label: string, value: string) =>
      (await http('GET', `${url}/api/v2/alerts`)).body.find(
        (alert: any) => alert.labels[label] === value,
      ),
  };
}
