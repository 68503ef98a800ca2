import { Command } from 'commander';
import { configOption, givenFlags } from '../config/option.ts';
import { withOptions } from '../options.ts';
import { stopSignal } from '../run-part.ts';
import { planOfFlags } from '../up/from-flags.ts';
import { anyClusterOptions, oneClusterOptions, siteOptions } from '../up/options.ts';
import type { UpFlags } from '../up/options.ts';
import type { UpPlan } from '../up/plan.ts';
import { longestStopMs } from '../up/stages.ts';
import { upLog } from '../up/supervisor.ts';
import { up } from '../up/up.ts';

async function planOf(command: Command): Promise<UpPlan> {
  const flags = command.opts<UpFlags & { config?: string }>();
  if (flags.config === undefined) return planOfFlags(flags);
  const given = givenFlags<UpFlags>(command, oneClusterOptions());
  const { readPlan } = await import('../config/plan.ts');
  return readPlan(flags.config, given);
}

export function upCommand(): Command {
  const command = new Command('up')
    .description(
      'Run every part, with a built-in cluster or in front of stock ones, and restart what dies',
    )
    .addOption(configOption());
  withOptions(command, [...anyClusterOptions(), ...oneClusterOptions(), ...siteOptions()]);
  return command.action(async () => {
    const plan = await planOf(command);
    const drainMs = Math.max(...plan.clusters.map((cluster) => cluster.drainMs));
    await up(plan, stopSignal(upLog, longestStopMs(drainMs)));
    process.exit(0);
  });
}
