import { Command, Option } from 'commander';
import type { Api } from '../../client/api.ts';
import type { Alert } from '../../contract/alert.ts';
import { severity } from '../../contract/finding.ts';
import type { Severity } from '../../contract/finding.ts';
import { uid } from '../../contract/names.ts';
import { alertDetails, alertTable, shortId } from '../operate/alert-lines.ts';
import { everyPage, siteOperation } from '../operate/console.ts';
import type { Outcome, SiteConsoleFlags } from '../operate/console.ts';
import { byIdStart, idArgument } from '../operate/id-start.ts';
import { clusterFilterOption } from '../options.ts';
import { toMinute } from '../terminal.ts';

interface Flags extends SiteConsoleFlags {
  cluster?: string;
  state: 'open' | 'resolved' | 'all';
  kind?: string;
  severity?: Severity;
  search?: string;
  for: string;
}

const MUTES = [
  {
    name: 'acknowledge',
    route: 'acknowledgeAlert',
    effect: 'acknowledged',
    description: 'Say that someone is on an alert. It is still delivered',
  },
  {
    name: 'silence',
    route: 'silenceAlert',
    effect: 'silenced',
    description: 'Stop delivering an alert for a while',
  },
] as const;

/** The alert whose id is `given`, or begins with it. */
async function find(api: Api, given: string): Promise<Alert> {
  if (uid.safeParse(given).success) return api.getAlert({ params: { id: given } });
  return byIdStart('alert', await everyPage((query) => api.listAlerts({ query })), given);
}

/** A command about one alert. */
function about(
  command: Command,
  run: (api: Api, alert: Alert, flags: Flags) => Promise<Outcome> | Outcome,
): void {
  command.addArgument(idArgument('alert', "the alert's id, or its start as `list` shows it"));
  siteOperation<Flags>(command, async (api, flags, id) =>
    run(api, await find(api, id.toLowerCase()), flags),
  );
}

async function list(
  api: Api,
  { cluster, kind, severity, search, ...flags }: Flags,
): Promise<Outcome> {
  // A misspelt cluster must not pass for one with no alert.
  if (cluster !== undefined) await api.getCluster({ params: { cluster } });
  const state = flags.state === 'all' ? undefined : flags.state;
  const alerts = await everyPage((page) =>
    api.listAlerts({ query: { ...page, cluster, state, kind, severity, search } }),
  );
  return { data: alerts, lines: alertTable(alerts, Date.now()) };
}

export function alertCommand(): Command {
  const command = new Command('alert').description('List, acknowledge and silence alerts');
  const verb = (name: string, description: string): Command =>
    command.command(name).description(description);

  siteOperation(
    verb('list', 'List the open alerts of every cluster')
      .addOption(clusterFilterOption())
      .addOption(
        new Option('--state <state>', 'which alerts')
          .choices(['open', 'resolved', 'all'])
          .default('open'),
      )
      .option('--kind <kinds>', 'only these kinds, with commas between')
      .addOption(
        new Option('--severity <severity>', 'only this severity').choices(severity.options),
      )
      .option('--search <text>', "only those whose summary or engine's message holds this"),
    list,
  );
  about(verb('status', "Show an alert with the engine's message, and what to do"), (_, alert) => ({
    data: alert,
    lines: alertDetails(alert),
  }));
  for (const { name, route, effect, description } of MUTES) {
    about(
      verb(name, description).option('--for <duration>', 'how long that holds', '1h'),
      async (api, { id }, flags) => {
        const data = await api[route]({ params: { id }, body: { for: flags.for } });
        return {
          data,
          lines: [`${shortId(data)} is ${effect} until ${toMinute(data[effect]?.until ?? null)}.`],
        };
      },
    );
  }
  about(verb('unmute', "End an alert's acknowledgement and silence"), async (api, { id }) => {
    const data = await api.unmuteAlert({ params: { id } });
    return { data, lines: [`${shortId(data)} is neither acknowledged nor silenced.`] };
  });
  return command;
}
