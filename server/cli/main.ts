import { CommanderError } from 'commander';
import { isProblem } from '../contract/api/problem.ts';
import { codeOf, StartError } from '../runtime/errors.ts';
import { EXIT, exitCodeOf } from './exit-codes.ts';
import { FileError } from '../contract/files/file-error.ts';
import { createProgram } from './program.ts';
import { FAILURE_PREFIX, tellParent } from './run-part.ts';
import { printable } from './terminal.ts';

// A reader such as `head` leaves when it has enough.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? EXIT.ok : EXIT.usage);
  if (!(error instanceof StartError) && !isProblem(error)) throw error;
  const lines = error instanceof FileError ? error.lines : [error.message];
  const code = exitCodeOf(error);
  process.stderr.write(lines.map((line) => `${FAILURE_PREFIX}${printable(line)}\n`).join(''));
  await tellParent({ startError: error.message, usage: code === EXIT.usage });
  process.exit(code);
}
