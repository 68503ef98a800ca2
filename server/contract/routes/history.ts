import { z } from 'zod';
import { alert } from '../alert.ts';
import { duration } from '../duration.ts';
import { eventType, kind, listedEvent } from '../event.ts';
import { finding, severity } from '../finding.ts';
import { limits } from '../limits.ts';
import { clusterName, graphName, memberId, spaceName, text, timestamp, uid } from '../names.ts';
import { anyOf, pageOf, pageQuery } from '../api/route.ts';
import type { Route } from '../api/route.ts';

const about = pageQuery.extend({
  cluster: clusterName.optional(),
  space: spaceName.optional(),
  name: graphName.optional().describe('A graph name.'),
  replica: memberId.optional(),
});

const ofAlert = z.object({ id: uid });
const mute = z.strictObject({ for: duration(limits.muteMs) });

export const historyRoutes = {
  listEvents: {
    method: 'GET',
    path: '/events',
    summary: 'List events, newest first',
    description:
      '`graph.sizing`, `binding.retried` and `operation.*` are listed only when `type` or `kind` asks for them. With `fold=true` the same news of many graphs is one item.',
    role: 'viewer',
    query: about.extend({
      graph: uid.optional(),
      kind: anyOf(kind.options).optional(),
      type: anyOf(eventType.options).optional(),
      search: text(limits.messageLength).optional().describe('Part of its message.'),
      from: timestamp.optional(),
      to: timestamp.optional(),
      fold: z
        .enum(['true', 'false'])
        .optional()
        .describe('List the same news of many graphs once.'),
    }),
    response: pageOf(listedEvent).omit({ total: true }),
  },
  listDeliveryFailures: {
    method: 'GET',
    path: '/delivery-failures',
    summary: 'List the destinations that are not taking alerts',
    role: 'viewer',
    response: z.object({
      items: z.array(z.object({ name: z.string(), reason: z.string(), since: timestamp })),
      working: z.int().describe('The other destinations of alerts.'),
    }),
  },
  listAlerts: {
    method: 'GET',
    path: '/alerts',
    summary: 'List alerts: open ones first, then the newest',
    role: 'viewer',
    query: about.extend({
      state: z.enum(['open', 'resolved']).optional(),
      kind: anyOf(finding.shape.kind.options).optional(),
      severity: severity.optional(),
      search: text(100).optional().describe("Part of its summary or of the engine's words."),
    }),
    response: pageOf(alert),
  },
  getAlert: {
    method: 'GET',
    path: '/alerts/:id',
    summary: 'Get an alert',
    role: 'viewer',
    params: ofAlert,
    response: alert,
  },
  acknowledgeAlert: {
    method: 'POST',
    path: '/alerts/:id/acknowledge',
    summary: 'Say for a while that someone is on an alert',
    role: 'operator',
    repeat: 'always',
    params: ofAlert,
    body: mute,
    response: alert,
  },
  silenceAlert: {
    method: 'POST',
    path: '/alerts/:id/silence',
    summary: 'Stop delivering an alert for a while',
    role: 'operator',
    repeat: 'always',
    params: ofAlert,
    body: mute,
    response: alert,
  },
  unmuteAlert: {
    method: 'POST',
    path: '/alerts/:id/unmute',
    summary: "End an alert's acknowledgement and silence",
    role: 'operator',
    repeat: 'always',
    params: ofAlert,
    response: alert,
  },
} as const satisfies Record<string, Route>;
