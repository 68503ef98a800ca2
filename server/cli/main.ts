import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { StartError } from '../runtime/errors.ts';
import { databaseCommand } from './commands/database.ts';
import { gatewayCommand } from './commands/gateway.ts';
import { serverCommand } from './commands/server.ts';
import { doctorCommand } from './doctor/command.ts';
import { EXIT, exitCodeOf } from './exit-codes.ts';
import { tellParent } from './run-part.ts';
import { printable } from './terminal.ts';
import { isProblem } from '../contract/problem.ts';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

// Each command loads its part only when it runs, so that every process holds just what it uses.
const commands = [databaseCommand(), serverCommand(),
  gatewayCommand(), doctorCommand()];

const program = new Command('graphwarden')
  .description('A control plane for graph database clusters')
  .version(version);
for (const command of commands) program.addCommand(command);

function throwOnExit(command: Command): void {
  command.exitOverride().commands.forEach(throwOnExit);
}
throwOnExit(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? EXIT.ok : EXIT.usage);
  if (!(error instanceof StartError) && !isProblem(error)) throw error;
  if (process.connected) await tellParent({ startError: error.message });
  else process.stderr.write(`graphwarden: ${printable(error.message)}\n`);
  process.exit(exitCodeOf(error));
}
