import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { java11 } from '../../scripts/engines/toolchain.mjs';

/** How many threads of these Java processes are within a class. */
export async function threadsIn(className: string, pids: unknown[]) {
  const jstack = join(dirname(await java11(() => {})), 'jstack');
  const dumps = await Promise.all(
    pids.map((pid) =>
      promisify(execFile)(jstack, ['-J-XX:TieredStopAtLevel=1', String(pid)], {
        maxBuffer: 64 << 20,
      }),
    ),
  );
  return dumps
    .flatMap(({ stdout }) => stdout.split('\n\n'))
    .filter((thread) => thread.includes(className)).length;
}
