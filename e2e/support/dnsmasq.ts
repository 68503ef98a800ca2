import { spawn } from 'node:child_process';
import { Resolver } from 'node:dns/promises';
import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { findProgram } from './programs.ts';
import { freePort, scratchFolder } from './scratch.ts';
import { until } from './until.ts';

/** On 127.0.0.1, `freePort` itself holds the UDP port. */
const HOST = '127.0.0.2';

export const dnsmasq = findProgram('dnsmasq', ['/usr/sbin']);

/** A real DNS server on loopback, which knows one name under `.test`. */
export async function startDnsmasq(name: string, addresses: string[]) {
  const [file, port] = [join(scratchFolder(), 'hosts'), await freePort()];
  const write = (all: string[]) =>
    writeFileSync(file, all.map((one) => `${one} ${name}\n`).join(''));
  write(addresses);
  const flags = `-k -C /dev/null -h -R -z -a ${HOST} -p ${port} -H ${file} -u ${userInfo().username} --local=/test/ --pid-file= --log-facility=-`;
  const child = spawn(dnsmasq!, flags.split(' '), { stdio: 'ignore' });
  const address = `${HOST}:${port}`;
  const resolver = new Resolver({ timeout: 500, tries: 1 });
  resolver.setServers([address]);
  const answers = (all: string[]) =>
    until(
      'DNS answers',
      async () => String((await resolver.resolve4(name)).sort()) === String(all.toSorted()),
    );
  await answers(addresses);
  return {
    address,
    async set(all: string[]) {
      write(all);
      child.kill('SIGHUP');
      await answers(all);
    },
    stop: () => void child.kill(),
  };
}
