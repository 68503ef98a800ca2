import { Command, Option } from 'commander';
import { formatDuration } from '../../contract/duration.ts';
import { hostOf } from '../../contract/names.ts';
import type { ReplicaView } from '../../contract/state/views.ts';
import { UsageError } from '../../runtime/errors.ts';
import { everyPage, operation } from '../operate/console.ts';
import type { ConsoleFlags } from '../operate/console.ts';
import { watchOf } from '../operate/watch-words.ts';
import { durationOption, isTyped } from '../options.ts';
import { table } from '../terminal.ts';

function rowOf(replica: ReplicaView): string[] {
  const { id, state, url, bindings, error, planned, usedBy } = replica;
  const total = Object.values(bindings).reduce((sum, count) => sum + count, 0);
  return [
    id,
    planned ? `${state} (${planned})` : state,
    `${bindings.READY}/${total}`,
    url,
    watchOf(replica),
    error ?? (usedBy ? usedBy.join('; ') || 'safe to stop' : ''),
  ];
}

/** The API takes an id, a host or `host:port`, and not a URL. */
function nameOf(given: string): string {
  if (!/^https?:\/\//.test(given) || !URL.canParse(given)) return given;
  const { host } = new URL(given);
  return host.startsWith('[') ? hostOf(given) : host;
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

  const drain = replica
    .command('drain <id-or-address>')
    .description('Stop sending traffic to a replica, and stop waiting for it')
    .option(
      '--wait',
      'return when no gateway uses it; it is back in service once its server has restarted',
    )
    .option('--keep', 'with --wait: it stays drained after a restart, as without --wait')
    .addOption(durationOption('--timeout <duration>', 'how long --wait waits', '30s', '1ms', '5m'))
    .addOption(new Option('--undo', 'put it back in service').conflicts(['wait', 'keep']));
  operation<ConsoleFlags & { undo?: true; wait?: true; keep?: true; timeout: number }>(
    drain,
    async (api, { cluster, undo, wait, keep, timeout }, given) => {
      const params = { cluster, replica: nameOf(given) };
      if (!wait) {
        if (keep || isTyped(drain, 'timeout'))
          throw new UsageError('--keep and --timeout need --wait.');
        const data = await (undo ? api.undrainReplica : api.drainReplica)({ params });
        const words = undo ? 'is back in service' : 'is draining, and gets no new traffic';
        return { data, lines: [`${data.id} ${words}.`] };
      }
      if (keep) await api.drainReplica({ params });
      const data = await api.vacateReplica({ params, query: { timeout: formatDuration(timeout) } });
      const until = data.returns ? 'its server has restarted' : 'that is undone';
      return { data, lines: [`No gateway uses ${data.id}. It is drained until ${until}.`] };
    },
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
