import { afterAll, beforeAll, expect, it } from 'vitest';
import { playReplica, untilResolved } from './support/alerts.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { http } from './support/http.ts';
import { scrape } from './support/metrics.ts';
import { runCli } from './support/part.ts';
import type { Part } from './support/part.ts';
import { findProgram } from './support/programs.ts';
import { startAlertmanager, startReceiver } from './support/receivers.ts';
import type { Receiver } from './support/receivers.ts';
import { until } from './support/until.ts';

const program = findProgram(['prometheus-alertmanager', 'alertmanager']);
/** A sender that stalls for longer is replaced, and a notice may then be sent twice. */
const LEASE = ['--lease', '5s'];
/** Alertmanager ends an alert by itself after four of these, which a stall must not outlast. */
const REPEAT = '1500ms';
const SECRET = 's3cret';
const MARKUP = '<!channel> <b>*no*</b> & <https://example.com|room>';

let cluster: Cluster;
let alertmanager: Awaited<ReturnType<typeof startAlertmanager>> | undefined;
let slack: Receiver, webhook: Receiver, heartbeat: Receiver, pager: Receiver;

beforeAll(async () => {
  [slack, webhook, heartbeat, pager] = await Promise.all([1, 2, 3, 4].map(startReceiver));
  alertmanager = program ? await startAlertmanager(program, pager.url) : undefined;
  cluster = await startCluster({
    servers: 0,
    coordinatorFlags: [...LEASE, '--alert-repeat', REPEAT],
    coordinatorEnv: {
      GRAPHWARDEN_ALERTMANAGER_URL: alertmanager?.url ?? '',
      GRAPHWARDEN_SLACK_URL: `${slack.url}/services/${SECRET}`,
      GRAPHWARDEN_WEBHOOK_URL: webhook.url.replace('//', `//me:${SECRET}@`),
      GRAPHWARDEN_HEARTBEAT_URL: `${heartbeat.url}/${SECRET}`,
    },
  });
});

afterAll(async () => {
  await cluster?.stop();
  for (const each of [alertmanager, slack, webhook, heartbeat, pager]) each?.stop();
});

async function raise(id: string, error = 'It is down.') {
  const replica = await playReplica(cluster, 'local', id);
  const alert = await replica.fail(error);
  const resolve = () => replica.drain().then(() => untilResolved(cluster, alert));
  return { ...alert, resolve, again: () => replica.fail(error) };
}

const statuses = (id: string) => webhook.taken(id).map(({ status }) => status);
const untilTold = (id: string, ...told: string[]) => expect.poll(() => statuses(id)).toEqual(told);
const metric = async (part: Part, name: string, destination: string) =>
  (await scrape(part))[`graphwarden_coordinator_${name}{destination="${destination}"}`];
const untilRecorded = (part: Part) =>
  expect.poll(() => metric(part, 'deliveries_pending', 'webhook')).toBe(0);

it('tells Slack and a webhook of an alert and its end, with links that open and markup as text', async () => {
  const alert = await raise('marked', MARKUP);
  await untilTold(alert.id, 'firing');
  const [{ links, ...sent }] = webhook.taken(alert.id);
  expect(sent.alert).toMatchObject({ severity: 'critical', replica: 'marked', detail: MARKUP });
  expect(webhook.calls[0].headers.authorization).toBe(`Basic ${btoa(`me:${SECRET}`)}`);
  expect(links.dashboard).toBe(
    `${cluster.coordinators[0].url}/alerts/?cluster=local&id=${alert.id}`,
  );
  expect((await http('GET', links.runbook)).body).toContain(
    `<h3 id="${new URL(links.runbook).hash.slice(1)}">replicaLost`,
  );

  const message = await until('Slack is told', () => slack.taken(alert.id)[0]);
  expect(message.text).toMatch(/^\[CRITICAL\] local: The replica marked is lost/);
  expect(message.blocks[1].text).toMatchObject({
    type: 'plain_text',
    text: '&lt;!channel&gt; &lt;b&gt;*no*&lt;/b&gt; &amp; &lt;https://example.com|room&gt;',
  });
  expect(JSON.stringify(message)).toContain(`<${links.runbook}|Runbook>`);

  await alert.resolve();
  await untilTold(alert.id, 'firing', 'resolved');
  await expect.poll(() => slack.taken(alert.id)[1]?.text).toMatch(/^\[RESOLVED\]/);
});

it.skipIf(!program)('keeps an alert firing in Alertmanager until it resolves', async () => {
  const alert = await raise('paged', MARKUP);
  const firing = () => alertmanager!.firing('replica', 'paged');
  const first = await until('Alertmanager has it', firing);
  expect(first).toMatchObject({
    labels: { alertname: 'GraphwardenReplicaLost', severity: 'critical', cluster: 'local' },
    annotations: {
      summary: alert.summary,
      detail: MARKUP,
      runbook_url: expect.stringMatching(/#replicaLost$/),
    },
    startsAt: alert.since,
  });
  await until('it is sent again', async () => (await firing()).endsAt > first.endsAt);
  await until('Alertmanager pages', () => pager.taken(alert.id)[0]);

  const { resolvedAt } = await alert.resolve();
  // An alert that merely expired there would have another end.
  await until('Alertmanager passes the end on', () =>
    pager
      .taken(alert.id)
      .some(
        ({ status, alerts }) =>
          status === 'resolved' && Date.parse(alerts[0].endsAt) === Date.parse(resolvedAt!),
      ),
  );
});

it('retries a failing destination, follows no redirect, and sends nothing that is silenced', async () => {
  slack.answer = (response) => response.writeHead(307, { location: `${pager.url}/moved` }).end();
  const quiet = await raise('quiet');
  await untilTold(quiet.id, 'firing');
  await cluster.api.silenceAlert({ params: { id: quiet.id }, body: { for: '1h' } });
  const loud = await raise('loud');
  await untilTold(loud.id, 'firing');
  await until('Slack is tried again', () =>
    slack.calls.some(({ body }) => body.text.includes('loud')),
  );
  slack.heal();
  await until('Slack takes it', () => slack.taken(loud.id)[0]);
  expect(slack.taken(quiet.id)).toEqual([]);
  expect(pager.calls.map(({ path }) => path)).not.toContain('/moved');
  expect(await metric(cluster.coordinators[0], 'delivery_failures_total', 'slack')).toBeGreaterThan(
    0,
  );

  await cluster.api.silenceAlert({ params: { id: quiet.id }, body: { for: '1ms' } });
  await until('Slack is told when the silence ends', () => slack.taken(quiet.id)[0]);
});

it('does not pass on every flap', async () => {
  const alert = await raise('flapping');
  await untilTold(alert.id, 'firing');
  await alert.resolve();
  await untilTold(alert.id, 'firing', 'resolved');
  await alert.again();
  await untilTold(alert.id, 'firing', 'resolved', 'firing');
  await alert.resolve();
  await untilTold((await raise('between')).id, 'firing');
  expect((await alert.again()).recurrences).toBe(2);
  await untilTold((await raise('after')).id, 'firing');
  expect(statuses(alert.id)).toEqual(['firing', 'resolved', 'firing']);
});

it('lets no destination delay another, and carries on after a crash that the heartbeat shows', async () => {
  const [coordinator] = cluster.coordinators;
  slack.answer = () => undefined;
  const alert = await raise('crash');
  await until('a call to Slack hangs', () =>
    slack.calls.some(({ body }) => body.text.includes('crash')),
  );
  await untilTold(alert.id, 'firing');
  await alert.resolve();
  await untilTold(alert.id, 'firing', 'resolved');
  await untilRecorded(coordinator);
  const beating = () => alertmanager?.firing('alertname', 'GraphwardenHeartbeat');
  if (alertmanager) await until('the heartbeat fires', beating);

  await coordinator.kill();
  await until('the heartbeat stops', async () => !(await beating()));
  const [beats, told] = [heartbeat.calls.length, webhook.calls.length];
  slack.heal();
  await coordinator.start();
  // One message may tell of several alerts, a line each.
  await expect.poll(() => slack.taken(alert.id)[0]?.text).toMatch(/^\[RESOLVED\].* crash /m);
  await until('the heartbeat is back', () => heartbeat.calls.length > beats + 1);
  expect(webhook.calls).toHaveLength(told);
});

it('sends from one coordinator, and from another when that one freezes', async () => {
  const [first] = cluster.coordinators;
  const second = await cluster.addCoordinator({
    flags: [...LEASE, '--public-url', 'https://graphs.example.com'],
  });
  const alert = await raise('shared');
  await untilTold(alert.id, 'firing');
  await Promise.all([first, second].map(untilRecorded));

  first.freeze();
  await http('POST', `${second.url}/api/v1/clusters/local/replicas/shared/drain`, {});
  await untilTold(alert.id, 'firing', 'resolved');
  expect(webhook.taken(alert.id)[1].links.runbook).toBe(
    'https://graphs.example.com/runbook#replicaLost',
  );
  first.thaw();
  await untilTold((await raise('thawed')).id, 'firing');
  expect(statuses(alert.id)).toEqual(['firing', 'resolved']);
  const leaders = () =>
    Promise.all([first, second].map((part) => metric(part, 'delivery_leader', 'webhook')));
  await expect.poll(async () => (await leaders()).sort()).toEqual([0, 1]);
});

it('never shows or stores an address', async () => {
  const [coordinator] = cluster.coordinators;
  expect(coordinator.output).toContain('delivering to slack failed');
  const stored = await Promise.all(
    ['alert_destinations', 'alert_receipts', 'events'].map((table) =>
      cluster.database.query(`SELECT * FROM ${table}`),
    ),
  );
  const shown = JSON.stringify([coordinator.output, stored, await scrape(coordinator)]);
  for (const secret of [SECRET, slack.url]) expect(shown).not.toContain(secret);

  const env = { DATABASE_URL: cluster.database.url, GRAPHWARDEN_SLACK_URL: `hooks/${SECRET}` };
  const { code, stderr } = await runCli(['coordinator', '--port', 0], env);
  expect(code).toBe(2);
  expect(stderr).toBe(
    'graphwarden: GRAPHWARDEN_SLACK_URL must hold http:// or https:// addresses, separated by commas, and number 1 is not one.\n',
  );
});
