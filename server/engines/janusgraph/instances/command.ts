import { Command } from 'commander';
import type { Api } from '../../../client/api.ts';
import { INSTANCES_SHOWN } from './contract.ts';
import type { DeadInstance } from './contract.ts';
import { UsageError } from '../../../runtime/errors.ts';
import { everyPage, operation } from '../../../cli/operate/console.ts';
import type { ConsoleFlags } from '../../../cli/operate/console.ts';
import { table } from '../../../cli/terminal.ts';

const NONE = 'No dead instance is reported.';

function listDead(api: Api, cluster: string): Promise<DeadInstance[]> {
  return everyPage((query) => api.listDeadInstances({ params: { cluster }, query }));
}

export function instanceCommand(): Command {
  const instance = new Command('instance').description(
    'List and close the instances that dead servers left open',
  );

  operation(
    instance.command('list').description('List the open instances that no running server claims'),
    async (api, { cluster }) => {
      const dead = await listDead(api, cluster);
      const rows = dead.map((one) => [
        one.id,
        one.graph,
        one.openedAt,
        one.stuckIndexes.join(', '),
      ]);
      const head = ['ID', 'GRAPH', 'OPENED', 'STUCK INDEXES'];
      return { data: dead, lines: dead.length > 0 ? table([head, ...rows]) : [NONE] };
    },
  );

  const close = instance
    .command('close [ids...]')
    .description('Close instances, or none of them if a running server claims one')
    .option('--all', 'those that "instance list" shows');
  operation<ConsoleFlags & { all?: true }>(close, async (api, { cluster, all = false }) => {
    if (all === close.args.length > 0) throw new UsageError('Give either ids or --all.');
    const ids = all ? (await listDead(api, cluster)).map(({ id }) => id) : close.args;
    if (ids.length === 0) return { data: { closed: [] }, lines: [NONE] };
    const closed: string[] = [];
    for (let start = 0; start < ids.length; start += INSTANCES_SHOWN) {
      const body = { instances: ids.slice(start, start + INSTANCES_SHOWN) };
      closed.push(
        ...(await api.closeInstances({ params: { cluster }, query: { timeout: '2m' }, body }))
          .closed,
      );
    }
    return {
      data: { closed },
      lines: [...new Set(ids)].map(
        (id) => `${id} ${closed.includes(id) ? 'is closed' : 'was not open'}.`,
      ),
    };
  });
  return instance;
}
