import { Command, CommanderError } from 'commander';
import { isProblem } from '../contract/problem.ts';
import { StartError } from '../runtime/errors.ts';
import { agentCommand } from './commands/agent.ts';
import { configCommand } from './commands/config.ts';
import { clusterCommand } from './commands/cluster.ts';
import { coordinatorCommand } from './commands/coordinator.ts';
import { graphCommand } from './commands/graph.ts';
import { replicaCommand } from './commands/replica.ts';
import { upCommand } from './commands/up.ts';
import { databaseCommand } from './commands/database.ts';
import { gatewayCommand } from './commands/gateway.ts';
import { indexCommand } from './commands/index.ts';
import { indexerCommand } from './commands/indexer.ts';
import { instanceCommand } from './commands/instance.ts';
import { serverCommand } from './commands/server.ts';
import { shieldCommand } from './commands/shield.ts';
import { auditCommand, tokenCommand } from './commands/token.ts';
import { doctorCommand } from './doctor/command.ts';
import { EXIT, exitCodeOf } from './exit-codes.ts';
import { FileError } from './files/file-error.ts';
import { tellParent } from './run-part.ts';
import { printable } from './terminal.ts';
import { version } from './version.ts';

// Each command loads its part only when it runs, so that every process holds just what it uses.
const commands = [
  upCommand(),
  graphCommand(),
  replicaCommand(),
  instanceCommand(),
  indexCommand(),
  clusterCommand(),
  tokenCommand(),
  auditCommand(),
  doctorCommand(),
  configCommand(),
  coordinatorCommand(),
  agentCommand(),
  gatewayCommand(),
  indexerCommand(),
  shieldCommand(),
  serverCommand(),
  databaseCommand(),
];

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
  const lines = error instanceof FileError ? error.lines : [error.message];
  if (process.connected) await tellParent({ startError: error.message });
  else process.stderr.write(lines.map((line) => `graphwarden: ${printable(line)}\n`).join(''));
  process.exit(exitCodeOf(error));
}
