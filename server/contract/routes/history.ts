import { z } from 'zod';
import { alert } from '../alert.ts';
import { duration } from '../duration.ts';
import { eventSummary, eventType, kind } from '../event.ts';
import { finding, severity } from '../finding.ts';
import { limits } from '../limits.ts';
import { clusterName, graphName, memberId, spaceName, text, uid } from '../names.ts';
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
    role: 'viewer',
    query: about.extend({
      graph: uid.optional(),
      kind: anyOf(kind.options).optional(),
      type: anyOf(eventType.options).optional(),
    }),
    response: pageOf(eventSummary).omit({ total: true }),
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
    params: ofAlert,
    body: mute,
    response: alert,
  },
  silenceAlert: {
    method: 'POST',
    path: '/alerts/:id/silence',
    summary: 'Stop delivering an alert for a while',
    role: 'operator',
    params: ofAlert,
    body: mute,
    response: alert,
  },
  unmuteAlert: {
    method: 'POST',
    path: '/alerts/:id/unmute',
    summary: "End an alert's acknowledgement and silence",
    role: 'operator',
    params: ofAlert,
    response: alert,
  },
} as const satisfies Record<string, Route>;
