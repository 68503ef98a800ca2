import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/**
 * Runs a program in the project's folder, and ends this process with it if it fails. Only then is a `quiet` one heard.
 * One that runs `beside` another's promise is heard after that, which must `goOn` when it fails.
 */
export async function run(program, args, { quiet = false, beside, goOn = false, ...options } = {}) {
  const stdio = quiet || beside ? ['ignore', 'pipe', 'pipe'] : 'inherit';
  const child = spawn(program, args, { cwd: root, stdio, ...options });
  const output = [];
  for (const stream of [child.stdout, child.stderr])
    stream?.on('data', (chunk) => output.push(chunk));
  const end = () => child.kill();
  process.on('SIGTERM', end).on('exit', end);
  const [code] = await once(child, 'close');
  process.off('SIGTERM', end).off('exit', end);
  await beside;
  if (beside && code === 0) process.stdout.write(Buffer.concat(output));
  if (code !== 0 && goOn) process.exitCode = code ?? 1;
  else if (code !== 0)
    await new Promise(() =>
      process.stderr.write(Buffer.concat(output), () => process.exit(code ?? 1)),
    );
}

/** Runs the command `name` of an installed package, with no shell between. */
export function runTool(packageName, name, args, options) {
  const folder = join(root, 'node_modules', packageName);
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return run(process.execPath, [join(folder, bin[name] ?? bin), ...args], options);
}
