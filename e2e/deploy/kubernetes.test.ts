import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { startApiServer } from './api-server.ts';
import { chartWith, render, tool } from './tools.ts';

/** The Prometheus operator's kinds are not there, and no controller would run a hook. */
const SETTINGS = [
  'monitoring.podMonitor=false,monitoring.rules=false',
  'clusters.fraud.agent.sidecar=true,image.pullSecrets[0].name=hub',
];

let kube: Awaited<ReturnType<typeof startApiServer>>;
const install = () =>
  tool('helm', ['upgrade', '--install', '--no-hooks', 'gw', ...chartWith(SETTINGS)], {
    KUBECONFIG: kube.kubeconfig,
  });
const runPod = (namespace: string, { metadata, spec }: any) =>
  kube.call('POST', `/api/v1/namespaces/${namespace}/pods`, {
    metadata: { ...metadata, generateName: 'pod-' },
    spec,
  });

beforeAll(async () => {
  kube = await startApiServer();
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  for (const name of ['ops', 'fraud'])
    await kube.call('POST', '/api/v1/namespaces', { metadata: { name, labels } });
  await install();
});
afterAll(() => kube?.stop());

test('the restricted level admits each pod of the chart, and not one that may run as root', async () => {
  const { items } = await kube.call('GET', '/apis/apps/v1/namespaces/ops/deployments');
  const jobs = (await render(SETTINGS)).filter(({ kind }) => kind === 'Job');
  expect([items.length, jobs.length]).toEqual([6, 1]);
  for (const { spec } of [...items, ...jobs]) await runPod('ops', spec.template);
  const { template } = items[0].spec;
  template.spec.containers[0].securityContext.runAsNonRoot = false;
  await expect(runPod('ops', template)).rejects.toThrow('violates PodSecurity');
});

test("the sidecar's patch applies to an engine's Deployment, whose pods are still admitted", async () => {
  const labels = { app: 'engine' };
  const securityContext = {
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  const pod = {
    containers: [{ name: 'engine', image: 'engine', securityContext }],
    imagePullSecrets: [{ name: 'theirs' }],
  };
  const path = '/apis/apps/v1/namespaces/fraud/deployments';
  await kube.call('POST', path, {
    metadata: { name: 'engine' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
  });
  const { data } = await kube.call(
    'GET',
    '/api/v1/namespaces/ops/configmaps/gw-graphwarden-fraud-sidecar',
  );
  const { spec } = await kube.call('PATCH', `${path}/engine`, parse(data['patch.yaml']));
  const admitted = (await runPod('fraud', spec.template)).spec;
  expect(admitted.imagePullSecrets.map(({ name }: any) => name).sort()).toEqual(['hub', 'theirs']);
  await kube.call(
    'GET',
    `/api/v1/namespaces/fraud/configmaps/${admitted.volumes[0].configMap.name}`,
  );
});

test('an upgrade keeps the certificate, and so restarts no pod', async () => {
  const state = async () => [
    (await kube.call('GET', '/api/v1/namespaces/ops/secrets/gw-graphwarden-tls')).data,
    (await kube.call('GET', '/apis/apps/v1/namespaces/ops/deployments')).items.map(
      ({ spec }: any) => spec,
    ),
  ];
  const before = await state();
  await install();
  expect(await state()).toEqual(before);
});
