import { Command } from 'commander';
import { print, printable, table } from '../terminal.ts';
import { gapsOf } from '../up/parts.ts';
import type { ClusterPlan } from '../up/plan.ts';

function summary({ name, engine, settings, stock, gatewayPort }: ClusterPlan): string[] {
  const servers = stock ? stock.serverArgs.filter((arg) => arg === '--server').length : 'built in';
  const mode = settings.observe ? 'observed' : 'managed';
  return [name, engine, mode, String(servers), String(gatewayPort || 'any')];
}

async function check(path: string, flags: { secrets: boolean; json?: true }): Promise<void> {
  const { UserFile } = await import('../files/user-file.ts');
  const { configForm } = await import('../config/form.ts');
  const { planOfFile } = await import('../config/plan.ts');
  const file = await UserFile.read(path);
  const { clusters } = planOfFile(file, { secrets: flags.secrets });
  if (flags.json) return print(JSON.stringify(file.as(configForm), null, 2));
  print(
    `${printable(file.name)} is valid${flags.secrets ? '' : '; its secrets were not read'}.`,
    ...table([['CLUSTER', 'ENGINE', 'MODE', 'SERVERS', 'GATEWAY PORT'], ...clusters.map(summary)]),
    ...clusters.flatMap((cluster) => gapsOf(cluster).map((gap) => `${cluster.name}: ${gap}`)),
  );
}

export function configCommand(): Command {
  const command = new Command('config').description('Work on a file for `up --config`');
  command
    .command('check')
    .description('Report every mistake in it, with its line. It starts nothing and calls no server')
    .argument('<file>', 'YAML or JSON; - reads standard input')
    .option('--no-secrets', 'do not look for the variables and files that it refers to')
    .option('--json', 'print it as it was understood, with references in place of secrets')
    .action(check);
  command
    .command('schema')
    .description('Print its JSON Schema, for editors')
    .action(async () => print((await import('../config/form.ts')).configJsonSchema()));
  return command;
}
