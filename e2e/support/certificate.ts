import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { scratchFolder } from './scratch.ts';

/** The files of a certificate for `name` that signs itself. */
export function certificateFor(name: string) {
  const folder = scratchFolder();
  const make = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key -out cert -subj /CN=${name} -addext subjectAltName=DNS:${name}`;
  execFileSync('openssl', make.split(' '), { cwd: folder, stdio: 'ignore' });
  return { cert: join(folder, 'cert'), key: join(folder, 'key') };
}
