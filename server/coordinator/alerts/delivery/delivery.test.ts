import { describe, expect, it } from 'vitest';
import type { Alert } from '../../../contract/alert.ts';
import { StartError } from '../../../runtime/errors.ts';
import type { Receipt } from '../../../store/alert-delivery.ts';
import { destinationsIn } from './destinations.ts';
import { FORMATS } from './formats.ts';
import { noticesDue, STEADY_MS } from './notices.ts';

const now = Date.parse('2030-01-01T00:00:00Z');
const ago = (ms: number) => new Date(now - ms).toISOString();
const DAY = 86_400_000;
const alert: Alert = {
  ...{ id: 'a', cluster: 'local', kind: 'bindingFailed', severity: 'warning', since: ago(DAY) },
  ...{ summary: 'It fails.', detail: null, advice: 'Mend it.', action: null },
  ...{ graph: null, replica: 'r1', gateway: null },
  ...{ resolvedAt: null, recurrences: 0, acknowledged: null, silenced: null },
};

describe('what is due', () => {
  const mute = { by: 'ann', at: ago(1000), until: ago(-1000) };
  const ended = { resolvedAt: ago(1000) };
  const flapped = { ...ended, recurrences: 3 };
  const [firing, resolved] = [{ status: 'firing' }, { status: 'resolved' }] as const;
  const longAgo = { ...firing, sentAt: ago(60_000) };

  it.each<[string, Partial<Alert>, Partial<Receipt> | null, string | undefined]>([
    ['a new alert', {}, null, 'firing'],
    ['an acknowledged one', { acknowledged: mute }, null, 'firing'],
    ['one that was just sent', {}, firing, undefined],
    ['one that would be forgotten', {}, longAgo, 'firing'],
    ['a silenced one', { silenced: mute }, null, undefined],
    ['a silenced one that would be forgotten', { silenced: mute }, longAgo, undefined],
    ['one whose silence has ended', { silenced: { ...mute, until: ago(1) } }, null, 'firing'],
    ['an end', ended, firing, 'resolved'],
    ['an end that was sent', ended, resolved, undefined],
    ['the end of one silenced after it was sent', { ...ended, silenced: mute }, firing, 'resolved'],
    ['the end of one silenced throughout', { ...ended, silenced: mute }, null, undefined],
    ['one that came and went unheard', ended, null, 'resolved'],
    ['one that ended before the destination was set', { resolvedAt: ago(DAY) }, null, undefined],
    ['a recurrence', { recurrences: 1 }, resolved, 'firing'],
    ['a recurrence of what it still thinks is firing', { recurrences: 3 }, firing, undefined],
    ['the end of a flapping one', flapped, firing, undefined],
    ['a flapping one that would be forgotten', flapped, longAgo, 'firing'],
    [
      'a flapping one that has settled',
      { ...flapped, resolvedAt: ago(STEADY_MS) },
      firing,
      'resolved',
    ],
  ])('%s', (_, change, told, status) => {
    const receipt: Receipt = { alert: 'a', ...firing, recurrences: 0, sentAt: ago(10), ...told };
    const receipts = new Map(told ? [['a', receipt]] : []);
    const mailbox = { receipts, createdAt: ago(DAY / 2), repeatMs: 60_000 };
    expect(noticesDue([{ ...alert, ...change }], mailbox, now)[0]?.status).toBe(status);
  });
});

describe('destinations', () => {
  it('are read from lists, with a login moved to a header', () => {
    const found = destinationsIn({
      GRAPHWARDEN_ALERTMANAGER_URL: 'http://a:9093/, https://me:p%40ss@b/am/api/v2/alerts',
      GRAPHWARDEN_WEBHOOK_URL: 'https://c/hook?to=x,y,https://d/hook',
      GRAPHWARDEN_SLACK_URL: '',
    });
    expect(found.map(({ name, url, authorization }) => [name, url, authorization])).toEqual([
      ['alertmanager', 'http://a:9093/api/v2/alerts', undefined],
      ['alertmanager-2', 'https://b/am/api/v2/alerts', `Basic ${btoa('me:p@ss')}`],
      ['webhook', 'https://c/hook?to=x,y', undefined],
      ['webhook-2', 'https://d/hook', undefined],
    ]);
  });

  it.each([
    'host/s3cret',
    'ftp://host/s3cret',
    'http:///s3cret',
    'http://a:b/s3cret',
    'http://a/s3cret http://a/s3cret',
  ])('refuse %s without quoting it', (GRAPHWARDEN_SLACK_URL) => {
    const read = () => destinationsIn({ GRAPHWARDEN_SLACK_URL });
    expect(read).toThrow(StartError);
    expect(read).toThrow(/^GRAPHWARDEN_SLACK_URL (?!.*s3cret).*$/);
  });
});

it("a full Slack message stays within Slack's limits, and cuts no escape in half", () => {
  const format = FORMATS.slack.alerts!;
  const notice = { status: 'firing', alert: { ...alert, detail: `x${'&'.repeat(1999)}` } } as const;
  const notices = Array.from({ length: format.batch }, () => notice);
  const { blocks } = format.body(notices, { publicUrl: 'http://a', now, repeatMs: 1 }) as {
    blocks: { text?: { text: string } }[];
  };
  expect(blocks.length).toBeLessThanOrEqual(50);
  expect(blocks[1]?.text?.text).toMatch(/^x(&amp;){500,599}…$/);
});
