import { cpSync, existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cacheFolder, root, scratchFolder } from '../support/scratch.ts';
import { run } from './tools.ts';

export const IMAGE = 'localhost/graphwarden:test';
const BASE = 'localhost/graphwarden-base';

/** A store of its own, and the driver and runtime that work in a virtual machine with few privileges. */
const STORE = ['--root', join(cacheFolder, 'images'), '--storage-driver', 'vfs'];
const [settings, hosts] = ['containers.conf', 'hosts'].map((name) => join(scratchFolder(), name));
// Podman's own limits are above what some machines let it set.
const limits = '["nofile=4096:4096", "nproc=4096:4096"]';
writeFileSync(
  settings,
  `[containers]\ndefault_ulimits = ${limits}\nbase_hosts_file = "${hosts}"\n`,
);

/** Stands in for the cluster's DNS. */
export const resolve = (address: string, names: string[]) =>
  writeFileSync(hosts, `${address} ${names.join(' ')}\n`);
resolve('127.0.0.1', ['localhost']);

const buildah = (...args: string[]) => run('buildah', [...STORE, ...args]);
export const podman = (...args: string[]) =>
  run(
    'podman',
    [
      ...STORE,
      '--runtime',
      'runc',
      '--cgroup-manager',
      'cgroupfs',
      '--events-backend',
      'none',
      ...args,
    ],
    {
      CONTAINERS_CONF: settings,
    },
  );

/** Debian with this machine's Node, which stands in for the official image where no registry answers. */
async function buildBase() {
  if ((await buildah('images')).includes(BASE)) return;
  const files = join(cacheFolder, 'base');
  if (!existsSync(join(files, 'etc/debian_version')))
    await run('debootstrap', ['--variant=minbase', 'bookworm', files]);
  const npm = dirname(dirname(realpathSync(join(dirname(process.execPath), 'npm'))));
  mkdirSync(join(files, 'usr/local/lib'), { recursive: true });
  cpSync(process.execPath, join(files, 'usr/local/bin/node'));
  cpSync(npm, join(files, 'usr/local/lib/npm'), { recursive: true });
  await run('ln', ['-sf', '../lib/npm/bin/npm-cli.js', join(files, 'usr/local/bin/npm')]);
  // A mirror of the registry may have a private authority.
  cpSync('/etc/ssl/certs/ca-certificates.crt', join(files, 'etc/authorities.crt'));
  const container = (await buildah('from', 'scratch')).trim();
  await buildah('copy', container, files, '/');
  for (const variable of [
    'PATH=/usr/local/bin:/usr/bin:/bin',
    'NODE_EXTRA_CA_CERTS=/etc/authorities.crt',
  ])
    await buildah('config', '--env', variable, container);
  await buildah('commit', '--rm', container, BASE);
}

export async function buildImage() {
  await buildBase();
  await buildah(
    'bud',
    '--isolation',
    'chroot',
    '--pull-never',
    '--layers',
    '--build-arg',
    `NODE_IMAGE=${BASE}`,
    '-f',
    join(root, 'deploy/Dockerfile'),
    '-t',
    IMAGE,
    root,
  );
}
