import { Command } from 'commander';
import type { ReplicaView } from '../../contract/views.ts';
import { everyPage, operation } from '../operate/console.ts';
import type { ConsoleFlags } from '../operate/console.ts';
import { table } from '../terminal.ts';

function rowOf({ id, state, url, bindings, vitals, error, presence }: ReplicaView): string[] {
  const total = Object.values(bindings).reduce((sum, count) => sum + count, 0);
  const watch = vitals?.connected ? `connected, ${vitals.lagMs} ms behind` : 'disconnected';
  return [
    id,
    state,
    `${bindings.READY}/${total}`,
    url,
    presence === 'live' ? watch : '-',
    error ?? '',
  ];
}

export function replicaCommand(): Command {
  const replica = new Command('replica').description('List, drain and forget replicas');

  operation<ConsoleFlags & { state?: string }>(
    replica
      .command('list')
      .description('List replicas')
      .option('--state <states>', 'only these states, with commas between'),
    async (api, { cluster, state }) => {
      const replicas = await everyPage((page) =>
        api.listReplicas({ params: { cluster }, query: { ...page, state: state?.toLowerCase() } }),
      );
      return {
        data: replicas,
        lines: table([
          ['ID', 'STATE', 'READY', 'ADDRESS', 'WATCH', 'ERROR'],
          ...replicas.map(rowOf),
        ]),
      };
    },
  );

  operation<ConsoleFlags & { undo?: true }>(
    replica
      .command('drain <id>')
      .description('Stop sending traffic to a replica, and stop waiting for it')
      .option('--undo', 'put it back in service'),
    async (api, { cluster, undo }, id) => ({
      data: await (undo ? api.undrainReplica : api.drainReplica)({
        params: { cluster, replica: id },
      }),
      lines: [undo ? `${id} is back in service.` : `${id} is draining, and gets no new traffic.`],
    }),
  );

  operation(
    replica.command('forget <id>').description('Forget a replica that is lost or has no agent'),
    async (api, { cluster }, id) => ({
      data: await api.forgetReplica({ params: { cluster, replica: id } }),
      lines: [`${id} is forgotten.`],
    }),
  );
  return replica;
}
