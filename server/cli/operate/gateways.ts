import type { Command } from 'commander';
import type { GatewayView } from '../../contract/state/views.ts';
import { UsageError } from '../../runtime/errors.ts';
import { isTyped } from '../options.ts';
import { table } from '../terminal.ts';
import { everyPage, operation } from './console.ts';
import { watchOf } from './watch-words.ts';

function rowOf(gateway: GatewayView): string[] {
  const { id, presence, url, vitals } = gateway;
  const traffic = presence === 'live' ? vitals?.traffic : null;
  return [
    id,
    presence === 'live' ? 'live' : 'lost',
    url,
    traffic?.requestsPerSecond.toFixed(1) ?? '-',
    traffic?.errorsPerSecond.toFixed(1) ?? '-',
    String(traffic?.held ?? '-'),
    watchOf(gateway),
  ];
}

/** `gateway` parses the flags that it knows wherever they stand, though they were meant for its verb. */
function handFlagsOn(gateway: Command, verb: Command): void {
  for (const option of gateway.options) {
    const name = option.attributeName();
    if (!isTyped(gateway, name)) continue;
    if (!verb.options.some(({ long }) => long === option.long))
      throw new UsageError(`${option.long} is for running a gateway, not for "${verb.name()}".`);
    verb.setOptionValueWithSource(name, gateway.getOptionValue(name), 'cli');
  }
}

/** Adds an operator's verbs to the command that runs a gateway. */
export function withGatewayVerbs(gateway: Command): Command {
  operation(
    gateway.command('list').description('List gateways, with their traffic'),
    async (api, { cluster }) => {
      const gateways = await everyPage((query) => api.listGateways({ params: { cluster }, query }));
      const head = ['ID', 'STATE', 'ADDRESS', 'REQUESTS/S', 'ERRORS/S', 'HELD', 'WATCH'];
      return { data: gateways, lines: table([head, ...gateways.map(rowOf)]) };
    },
  );
  operation(
    gateway.command('forget <id>').description('Forget a gateway that is lost'),
    async (api, { cluster }, id) => ({
      data: await api.forgetGateway({ params: { cluster, gateway: id } }),
      lines: [`${id} is forgotten.`],
    }),
  );
  return gateway.hook('preSubcommand', handFlagsOn);
}
