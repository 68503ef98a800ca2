import { Command } from 'commander';
import { loadOfAll } from '../engines/roles.ts';
import { agentCommand } from './commands/agent.ts';
import { alertCommand } from './commands/alert.ts';
import { applyCommand, exportCommand, planCommand } from './commands/apply.ts';
import { auditCommand } from './commands/audit.ts';
import { backupCommand, restoreCommand } from './commands/backup.ts';
import { clusterCommand } from './commands/cluster.ts';
import { configCommand } from './commands/config.ts';
import { coordinatorCommand } from './commands/coordinator.ts';
import { databaseCommand } from './commands/database.ts';
import { doctorCommand } from './commands/doctor.ts';
import { gatewayCommand } from './commands/gateway.ts';
import { graphCommand } from './commands/graph.ts';
import { indexCommand } from './commands/index.ts';
import { indexerCommand } from './commands/indexer.ts';
import { initCommand } from './commands/init.ts';
import { operationCommand } from './commands/operation.ts';
import { guardCommand, queryCommand, topCommand } from './commands/query.ts';
import { replicaCommand } from './commands/replica.ts';
import { serverCommand } from './commands/server.ts';
import { shieldCommand } from './commands/shield.ts';
import { tokenCommand } from './commands/token.ts';
import { upCommand } from './commands/up.ts';
import { refuseStrayFlags } from './stray-flags.ts';
import { table } from './terminal.ts';
import { VARIABLES } from './variables.ts';
import { version } from './version.ts';

// Each command loads its part only when it runs, so that every process holds just what it uses.
const COMMANDS = [
  upCommand,
  initCommand,
  graphCommand,
  exportCommand,
  planCommand,
  applyCommand,
  operationCommand,
  topCommand,
  queryCommand,
  guardCommand,
  replicaCommand,
  alertCommand,
  ...[...(await loadOfAll('commands')).values()].flat(),
  indexCommand,
  clusterCommand,
  tokenCommand,
  auditCommand,
  backupCommand,
  restoreCommand,
  doctorCommand,
  configCommand,
  coordinatorCommand,
  agentCommand,
  gatewayCommand,
  indexerCommand,
  shieldCommand,
  serverCommand,
  databaseCommand,
];

function throwOnExit(command: Command): void {
  command.exitOverride().commands.forEach(throwOnExit);
}

/** `graphwarden` with all its commands. It throws where commander would end the process. */
export function createProgram(): Command {
  const program = new Command('graphwarden')
    .description('A control plane for graph database clusters')
    .version(version)
    .addHelpText(
      'after',
      ['\nEnvironment:', ...table(Object.entries(VARIABLES).map((row) => ['', ...row]))].join('\n'),
    )
    .hook('preAction', (_, command) => refuseStrayFlags(command));
  for (const command of COMMANDS) program.addCommand(command());
  throwOnExit(program);
  return program;
}
