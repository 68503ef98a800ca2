import { Command } from 'commander';
import { clusterOption, withOptions } from '../options.ts';
import { serverOptions } from '../server-flags.ts';
import type { ServerFlags } from '../server-flags.ts';

export interface InitFlags extends Omit<ServerFlags, 'engine'> {
  cluster: string;
  output: string;
}

export function initCommand(): Command {
  const command = new Command('init')
    .description('Find out what a stock cluster is, run `doctor`, and write a configuration file')
    .addOption(clusterOption())
    .option('--output <file>', 'the file to write', 'graphwarden.yaml');
  return withOptions(command, serverOptions()).action(async (flags: InitFlags) =>
    (await import('../config/init.ts')).init(flags),
  );
}
