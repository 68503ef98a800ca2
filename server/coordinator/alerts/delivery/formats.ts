import type { Alert } from '../../../contract/alert.ts';
import { graphPath } from '../../../contract/names.ts';
import { RUNBOOK_PATH } from '../runbook.ts';
import type { DestinationKind } from './destinations.ts';
import type { Notice } from './notices.ts';

export interface Sending {
  publicUrl: string;
  now: number;
  repeatMs: number;
}

/** How one kind of destination is spoken to. Each gives the JSON body of a POST. */
export interface Format {
  alerts?: {
    /** The most notices in one body. */
    batch: number;
    /** It forgets an alert that is not sent again. */
    forgets: boolean;
    body(notices: Notice[], sending: Sending): unknown;
  };
  heartbeat?: (sending: Sending) => unknown;
}

/** So many repeats in a row may be lost before Alertmanager takes an alert for resolved. */
const LOST_REPEATS = 3;
const SLACK_TEXT_LIMIT = 2900;
const HEARTBEAT_SUMMARY = 'Graphwarden is checking for alerts and can deliver them.';

function linksOf(
  { cluster, id, kind }: Alert,
  { publicUrl }: Sending,
): Record<'dashboard' | 'runbook', string> {
  return {
    dashboard: `${publicUrl}/alerts/?cluster=${cluster}&id=${id}`,
    runbook: `${publicUrl}${RUNBOOK_PATH}#${kind}`,
  };
}

function placeOf({ cluster, replica, gateway, graph }: Alert): Record<string, string> {
  return {
    cluster,
    ...(replica && { replica }),
    ...(gateway && { gateway }),
    ...(graph && { graph: graphPath(graph) }),
  };
}

function expiry({ now, repeatMs }: Sending): string {
  return new Date(now + (LOST_REPEATS + 1) * repeatMs).toISOString();
}

const alertmanager: Format = {
  alerts: {
    batch: 100,
    forgets: true,
    body: (notices, sending) =>
      notices.map(({ status, alert }) => {
        const { kind, severity, summary, detail, advice, since, resolvedAt } = alert;
        const links = linksOf(alert, sending);
        const alertname = `Graphwarden${kind.charAt(0).toUpperCase()}${kind.slice(1)}`;
        return {
          labels: { alertname, severity, ...placeOf(alert) },
          annotations: {
            summary,
            description: advice,
            ...(detail && { detail }),
            dashboard_url: links.dashboard,
            runbook_url: links.runbook,
          },
          startsAt: since,
          endsAt: status === 'resolved' ? resolvedAt : expiry(sending),
          generatorURL: links.dashboard,
        };
      }),
  },
  heartbeat: (sending) => [
    {
      labels: { alertname: 'GraphwardenHeartbeat', severity: 'none' },
      annotations: {
        summary: HEARTBEAT_SUMMARY,
        description: 'This always fires. Route it to something that pages when it stops.',
        runbook_url: `${sending.publicUrl}${RUNBOOK_PATH}#heartbeat`,
      },
      startsAt: new Date(sending.now).toISOString(),
      endsAt: expiry(sending),
      generatorURL: `${sending.publicUrl}/`,
    },
  ],
};

/** Slack makes mentions and links of `<…>`, and refuses a whole message for one text that is too long. */
function slackText(words: string): string {
  const escaped = words.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  if (escaped.length <= SLACK_TEXT_LIMIT) return escaped;
  return `${escaped.slice(0, SLACK_TEXT_LIMIT).replace(/&\w*$|\p{Surrogate}$/u, '')}…`;
}

function headline({ status, alert }: Notice): string {
  const state = status === 'resolved' ? 'resolved' : alert.severity;
  return `[${state.toUpperCase()}] ${alert.cluster}: ${alert.summary}`;
}

function slackBlocks(notice: Notice, sending: Sending): object[] {
  const { status, alert } = notice;
  const links = linksOf(alert, sending);
  const more = status === 'firing' ? [alert.detail, `What to do: ${alert.advice}`] : [];
  const footer = [
    `Since <!date^${Math.floor(Date.parse(alert.since) / 1000)}^{date_short_pretty} {time_secs}|${alert.since}>`,
    ...(alert.recurrences ? [`Recurrences: ${alert.recurrences}`] : []),
    `<${slackText(links.dashboard)}|Dashboard>`,
    `<${slackText(links.runbook)}|Runbook>`,
  ];
  return [
    ...[headline(notice), ...more].flatMap((words) =>
      words
        ? [{ type: 'section', text: { type: 'plain_text', text: slackText(words), emoji: false } }]
        : [],
    ),
    { type: 'context', elements: [{ type: 'mrkdwn', text: footer.join(' · '), verbatim: true }] },
  ];
}

const slack: Format = {
  alerts: {
    // Slack takes a message a second, of at most 50 blocks.
    batch: 10,
    forgets: false,
    body: (notices, sending) => ({
      text: slackText(notices.map(headline).join('\n')),
      mrkdwn: false,
      unfurl_links: false,
      blocks: notices.flatMap((notice) => slackBlocks(notice, sending)),
    }),
  },
};

const webhook: Format = {
  alerts: {
    batch: 1,
    forgets: false,
    body: ([notice], sending) =>
      notice && {
        key: `${notice.alert.id}/${notice.alert.recurrences}/${notice.status}`,
        ...notice,
        links: linksOf(notice.alert, sending),
      },
  },
};

const heartbeat: Format = {
  heartbeat: ({ now }) => ({
    status: 'heartbeat',
    summary: HEARTBEAT_SUMMARY,
    at: new Date(now).toISOString(),
  }),
};

export const FORMATS: Record<DestinationKind, Format> = { alertmanager, slack, webhook, heartbeat };
