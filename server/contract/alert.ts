import { z } from 'zod';
import { ENGINE_FINDINGS, findingWords } from './finding.ts';
import { actor, clusterName, memberId, message, timestamp, uid } from './names.ts';

const mute = z.object({ by: actor, at: timestamp, until: timestamp });

const REMEDIES = Object.values(ENGINE_FINDINGS).flatMap((one) =>
  'remedy' in one ? one.remedy : [],
);

export const alert = findingWords
  .extend({
    id: uid,
    cluster: clusterName,
    replica: memberId.nullable(),
    gateway: memberId.nullable(),
    action: z
      .enum([
        'retryGraph',
        'retryReplica',
        'drainReplica',
        'forgetReplica',
        'forgetGateway',
        'resumeIndex',
        'retryIndex',
        'repairIndex',
        'protectIndex',
        'finishIndexes',
        ...REMEDIES,
      ])
      .nullable()
      .describe(
        "The route that may cure it, to be called with the alert's graph, replica or gateway, for that graph's indexes, or with what the engine lists.",
      ),
    since: timestamp,
    resolvedAt: timestamp.nullable(),
    recurrences: z.int().describe('How often it came back soon after it resolved.'),
    reopened: z
      .object({ at: timestamp, earlierMs: z.int() })
      .nullable()
      .default(null)
      .describe('When it last came back, and how long it had lasted until then.'),
    peak: z
      .object({ size: z.int(), summary: message })
      .nullable()
      .default(null)
      .describe('For one that stands for many: its words when they were most.'),
    acknowledged: mute.nullable().describe('Someone is on it. It is still delivered.'),
    silenced: mute.nullable().describe('It is not delivered.'),
  })
  .meta({ id: 'Alert' });
export type Alert = z.infer<typeof alert>;

/** How long its fault had lasted at `end`, without the times in between. */
export function lastedMs({ since, reopened }: Alert, end: string): number {
  return (reopened?.earlierMs ?? 0) + Date.parse(end) - Date.parse(reopened?.at ?? since);
}
