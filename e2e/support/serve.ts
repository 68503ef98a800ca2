import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { until } from './until.ts';

/** Runs another maker's server until it is stopped or this process exits. */
export async function serve(program: string, args: string[], readyUrl: string) {
  const child = spawn(program, args, { stdio: 'ignore' });
  const abandon = () => child.kill();
  process.once('exit', abandon);
  child.once('exit', () => process.off('exit', abandon));
  await until(`${program} answers`, () => fetch(readyUrl));
  return { pid: child.pid!, stop: async () => void (child.kill() && (await once(child, 'exit'))) };
}
