import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createApi } from '../../server/client/api.ts';
import { environment, program as ourProgram } from './part.ts';
import { until } from './until.ts';

function processes() {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .split('\n')
    .flatMap((line) => {
      const [, pid, parent, state, command] = /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)/.exec(line) ?? [];
      return pid && !state.startsWith('Z')
        ? [{ pid: Number(pid), parent: Number(parent), command }]
        : [];
    });
}

export const stillRunning = (pids: number[]) => processes().filter(({ pid }) => pids.includes(pid));

/** `graphwarden up` as a terminal would run it, on free ports unless `flags` name some. */
export async function startUp(
  flags: (string | number)[],
  { env = {}, bin = ourProgram, cwd = process.cwd(), within = [] as string[] } = {},
) {
  const args = [bin, 'up', '--port', 0, '--gateway-port', 0, ...flags].map(String);
  const [program, ...before] = [...within, process.execPath];
  const child = spawn(program, [...before, ...args], { cwd, env: environment(env) });
  const abandon = () => child.kill('SIGKILL');
  process.once('exit', abandon);
  const exited = once(child, 'exit').finally(() => process.off('exit', abandon));
  const printed = { stdout: '', stderr: '' };
  child.stdout.on('data', (text) => (printed.stdout += text));
  child.stderr.on('data', (text) => (printed.stderr += text));

  const addresses = () => printed.stdout.match(/https?:\S+/g) ?? [];
  await until(
    'up prints its addresses',
    () => addresses().length >= 2 || child.exitCode !== null,
    100_000,
  );
  const [url, gatewayUrl] = addresses();
  if (!url) throw new Error(`up ended: ${printed.stderr}`);
  return {
    url,
    gatewayUrl,
    addresses: addresses(),
    printed,
    api: createApi({ urls: [url], actor: 'test' }),
    parts: () => processes().filter(({ parent }) => parent === child.pid),
    /** Gives the exit code. */
    async stop(signal: NodeJS.Signals = 'SIGINT') {
      child.kill(signal);
      return (await exited)[0];
    },
  };
}

export type Up = Awaited<ReturnType<typeof startUp>>;
