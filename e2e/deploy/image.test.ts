import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, fetch } from 'undici';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { startPostgres } from '../support/postgres.ts';
import { root, scratchFolder } from '../support/scratch.ts';
import { until } from '../support/until.ts';
import { buildImage, IMAGE, podman, resolve } from './image.ts';
import { launchOf } from './pods.ts';
import { render, run } from './tools.ts';

beforeAll(buildImage);

test("the first guide's job runs in the image, as a user with a read-only file system and a cap on memory", async () => {
  const [name, volume] = ['graphwarden-up', 'graphwarden-data'];
  const flags = `-d --name ${name} --network none --read-only --cap-drop all --memory 1g -v ${volume}:/var/lib/graphwarden`;
  onTestFinished(() => podman('volume', 'rm', '-f', volume).then(() => {}));
  await podman('run', ...flags.split(' '), IMAGE, 'up');
  const started = (times: number) =>
    until(
      'up has started',
      async () => (await podman('logs', name)).split('Next:').length > times,
      90_000,
    );
  await started(1);
  expect(await podman('exec', name, 'id', '-u')).toBe('1000\n');
  await expect(podman('exec', name, 'touch', '/opt/graphwarden/x')).rejects.toThrow('Read-only');

  const pid = (await podman('inspect', '-f', '{{.State.Pid}}', name)).trim();
  const inside = (script: string) => run('nsenter', ['-t', pid, '--net', 'sh', '-ec', script]);
  await podman('exec', name, 'graphwarden', 'graph', 'create', 'people', '--template', 'social');
  const [write] = readFileSync(join(root, 'docs/try.md'), 'utf8').match(/^curl .*\\\n.*/m)!;
  expect(await inside(write)).toContain('"name":"Ada Lovelace"');
  expect(await inside('curl -f http://127.0.0.1:7400/')).toContain('<title>');
  expect(await podman('exec', name, 'graphwarden', 'graph', 'status', 'people')).toContain('READY');

  await podman('stop', '-t', '30', name);
  expect(await podman('inspect', '-f', '{{.State.ExitCode}}', name)).toBe('0\n');
  expect(
    await podman(
      'run',
      '--rm',
      '--network',
      'none',
      '-v',
      `${volume}:/var/lib/graphwarden`,
      IMAGE,
      'backup',
      'all.backup',
    ),
  ).toMatch(/^Wrote \d+ rows/);
});

test("the chart's pods run, and reach the coordinator over the TLS that the chart made", async () => {
  const postgres = await startPostgres({ migrated: false });
  onTestFinished(() => postgres.stop());
  const [host, coordinator] = ['127.77.0.9', 'gw-graphwarden-coordinator.ops.svc.cluster.local'];
  const rendered = await render([
    `image.repository=${IMAGE.split(':')[0]},image.tag=test,image.pullPolicy=Never,listenHost=${host}`,
    'clusters.social.servers.port=1,clusters.social.settings.observe=true',
  ]);
  const urls: Record<string, string> = {
    'database-url': postgres.url,
    'slack-url': `http://${host}:1`,
  };
  const secret = (_: string, key: string) => urls[key] ?? key.repeat(4);
  const ours = rendered.filter(({ metadata }) => !/fraud/.test(metadata.name + metadata.namespace));
  const deployments = ours.filter(({ kind }) => kind === 'Deployment');
  // Podman has no Services, and does not expand a reference to a variable as a kubelet does.
  for (const { spec } of deployments) {
    // It would restart an init container that has succeeded.
    const pod = Object.assign(spec.template.spec, { hostNetwork: true, restartPolicy: 'Never' });
    spec.replicas = 1;
    for (const volume of pod.volumes.filter(({ secret }: any) => secret))
      Object.assign(volume, { configMap: { name: volume.secret.secretName }, secret: undefined });
    for (const container of [...(pod.initContainers ?? []), ...pod.containers]) {
      const { env } = launchOf(
        { ...container, volumeMounts: [] },
        { secret, podIp: host, folderOf: String },
      );
      // Podman would publish them.
      delete container.ports;
      container.env = Object.entries(env).map(([name, value]) => ({ name, value }));
    }
  }
  // Podman 4.3 crashes on a Secret's volume.
  const files = ours
    .filter(({ data }) => data?.['ca.crt'])
    .map(({ kind, metadata, data }) => {
      for (const key of kind === 'Secret' ? Object.keys(data) : []) data[key] = atob(data[key]);
      return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data };
    });
  const first = deployments.findIndex(({ metadata }) => metadata.name.endsWith('coordinator'));
  const file = join(scratchFolder(), 'pods.yaml');
  writeFileSync(
    file,
    [...files, ...deployments.splice(first, 1), ...deployments]
      .map((one) => stringify(one))
      .join('---\n'),
  );
  onTestFinished(async () => {
    await podman('pod', 'rm', '--all', '--force', '--time', '0');

    await podman('volume', 'prune', '-f');
  });
  resolve(host, [coordinator, coordinator.replace('coordinator', 'social-servers')]);
  await podman('kube', 'play', file);

  const ca = files[0].data['ca.crt'];
  const dispatcher = new Agent({ connect: { ca, servername: coordinator } });
  const headers = { authorization: `Bearer ${secret('', 'operator-token')}` };
  const get = async (path: string): Promise<any> =>
    (
      await fetch(`https://${host}:7400/api/v1/clusters/social${path}`, { dispatcher, headers })
    ).json();
  await until('the gateway is ready', async () => (await fetch(`http://${host}:7402/readyz`)).ok);
  expect((await get('')).settings.observe).toBe(true);
  await until(
    'the agent has reported its server',
    async () => (await get('/replicas')).items.length,
  );
  expect((await get('/gateways')).items).toMatchObject([{ presence: 'live' }]);
});
