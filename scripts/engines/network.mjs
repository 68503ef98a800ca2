// A network namespace for each process of a cluster, as a container has. They are joined by a bridge in one more.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const ip = (words) => execFileSync('ip', words.split(' '), { stdio: ['ignore', 'ignore', 'pipe'] });
const pathOf = (namespace) => `/run/netns/${namespace}`;

/** It takes Linux, iproute2 and root. The trial's namespace ends with it. */
export const hasNamespaces = () =>
  spawnSync('unshare', ['--net', 'ip', 'link', 'add', 'type', 'veth']).status === 0;

/** The network 10.213.`subnet`.0/24, in which this machine is .1 and `names` follow. */
export function network(subnet, names) {
  const hub = `gw${subnet}`;
  const namespaceOf = (name) => `${hub}-${name}`;
  const hostOf = (name) => `10.213.${subnet}.${names.indexOf(name) + 2}`;

  /** Gives the bridge a port, whose other end is the link `link` in `namespace`. */
  function plug(port, link, address, namespace) {
    const inside = namespace ? `-n ${namespace} ` : '';
    ip(`${inside}link add ${link} type veth peer name ${port} netns ${hub}`);
    ip(`-n ${hub} link set ${port} master hub up`);
    ip(`${inside}address add ${address}/24 dev ${link}`);
    ip(`${inside}link set ${link} up`);
  }

  function remove() {
    // A namespace's links go only some time after it.
    spawnSync('ip', ['link', 'delete', hub]);
    for (const namespace of [...names.map(namespaceOf), hub])
      if (existsSync(pathOf(namespace))) ip(`netns delete ${namespace}`);
  }

  return {
    hostOf,
    remove,
    /** Gives `name` a second address. */
    addAddress(name) {
      const address = `10.213.${subnet}.${names.indexOf(name) + 102}`;
      ip(`-n ${namespaceOf(name)} address replace ${address}/24 dev eth0`);
      return address;
    },
    /** The words that run a program in the namespace of `name`, under the same pid. */
    enter: (name) => ['nsenter', `--net=${pathOf(namespaceOf(name))}`],
    create() {
      if (existsSync(`/sys/class/net/${hub}`)) return;
      remove();
      ip(`netns add ${hub}`);
      ip(`-n ${hub} link add hub up type bridge`);
      for (const name of names) {
        ip(`netns add ${namespaceOf(name)}`);
        ip(`-n ${namespaceOf(name)} link set lo up`);
        plug(name, 'eth0', hostOf(name), namespaceOf(name));
      }
      plug('machine', hub, `10.213.${subnet}.1`);
    },
  };
}
