import { Command } from 'commander';
import { outcomeOf } from '../../contract/api/access.ts';
import type { AuditEntry } from '../../contract/api/access.ts';
import { everyPage, siteOperation } from '../operate/console.ts';
import type { SiteConsoleFlags } from '../operate/console.ts';
import { clusterFilterOption, countOption } from '../options.ts';
import { table } from '../terminal.ts';

interface Flags extends SiteConsoleFlags {
  cluster?: string;
  actor?: string;
  action?: string;
  limit: number;
}

const HEAD = ['TIME', 'WHO', 'ACTION', 'CLUSTER', 'SUBJECT', 'OUTCOME', 'DETAIL'];

function rowOf(entry: AuditEntry): string[] {
  const { at, actor, action, cluster, subject, detail } = entry;
  const time = `${at.slice(0, 19)}Z`;
  return [time, actor, action, cluster ?? '-', subject ?? '-', outcomeOf(entry), detail ?? ''];
}

export function auditCommand(): Command {
  const audit = new Command('audit')
    .description('List who did what, newest first')
    .addOption(clusterFilterOption())
    .option('--actor <name>', 'only actors whose name holds this')
    .option('--action <operation>', 'only this action, as in dropGraph')
    .addOption(countOption('--limit <count>', 'the most entries', 50, 1_000_000));
  return siteOperation<Flags>(audit, async (api, { cluster, actor, action, limit }) => {
    const entries = await everyPage(
      (page) => api.listAudit({ query: { ...page, cluster, actor, action } }),
      limit,
    );
    return { data: entries, lines: table([HEAD, ...entries.map(rowOf)]) };
  });
}
