import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, fetch } from 'undici';
import { condaPackages } from '../../scripts/engines/toolchain.mjs';
import { freePort, scratchFolder } from '../support/scratch.ts';
import { until } from '../support/until.ts';

/** A real kube-apiserver with its etcd, on loopback. No controller or kubelet runs. */
export async function startApiServer() {
  const packages = ['kubernetes-server=1.34', 'etcd'];
  const bin = join(
    await condaPackages({ name: 'kubernetes', packages, log: console.error }),
    'bin',
  );
  const [cwd, token] = [scratchFolder(), randomUUID()];
  const [etcd, peer, port] = [await freePort(), await freePort(), await freePort()];
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(join(cwd, 'key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
  writeFileSync(join(cwd, 'tokens'), `${token},admin,admin,system:masters\n`);
  const store = `http://127.0.0.1:${etcd}`;
  const children = [
    `etcd --listen-client-urls=${store} --advertise-client-urls=${store} --listen-peer-urls=http://127.0.0.1:${peer}`,
    `kube-apiserver --etcd-servers=${store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port=${port}
      --cert-dir=. --token-auth-file=tokens --service-account-key-file=key --service-account-signing-key-file=key
      --service-account-issuer=test --service-cluster-ip-range=10.96.0.0/24 --endpoint-reconciler-type=none
      --disable-admission-plugins=ServiceAccount`,
  ].map((line) => {
    const [name, ...args] = line.split(/\s+/);
    return spawn(join(bin, name), args, { cwd, stdio: 'ignore' });
  });

  const server = `https://127.0.0.1:${port}`;
  const kubeconfig = join(cwd, 'kubeconfig');
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      clusters: [{ name: 'test', cluster: { server, 'insecure-skip-tls-verify': true } }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    }),
    { mode: 0o600 },
  );
  const dispatcher = new Agent({ connect: { rejectUnauthorized: false } });
  async function call(method: string, path: string, body?: object): Promise<any> {
    const type = method === 'PATCH' ? 'strategic-merge-patch+json' : 'json';
    const headers = { authorization: `Bearer ${token}`, 'content-type': `application/${type}` };
    const answer = await fetch(server + path, {
      method,
      headers,
      body: JSON.stringify(body),
      dispatcher,
    });
    const text = await answer.text();
    if (!answer.ok) throw new Error(text);
    return text.startsWith('{') ? JSON.parse(text) : text;
  }
  const stop = () => children.forEach((child) => child.kill('SIGKILL'));
  process.once('exit', stop);
  await until('the API server is ready', () => call('GET', '/readyz'), 120_000);
  return { kubeconfig, call, stop };
}
