import { z } from 'zod';
import { merged } from '../engines/list.ts';
import { graphName, message, spaceName } from './names.ts';

export const severity = z.enum(['critical', 'warning']);
export type Severity = z.infer<typeof severity>;

export const ENGINE_FINDINGS = merged('findings');
export type EngineFindingKind = keyof typeof ENGINE_FINDINGS;

/** Something that is wrong, in the words that both `doctor` and an alert use. */
export const findingWords = z.object({
  kind: z.enum([
    'replicaLost',
    'replicaWithoutAgent',
    'bindingFailed',
    'createStuck',
    'deleteStuck',
    'noReadyReplica',
    'schemaDiverged',
    'watchLagging',

    'dropMissed',

    'untestedVersion',
    'gatewayLost',
    'noIndexer',
    'indexBacklogOld',
    'indexDeadLetters',
    'indexDrift',
    'indexUnprotected',
    'indexRefused',
    'indexStuck',
    'digestJumped',
    'databaseAway',
    ...(Object.keys(ENGINE_FINDINGS) as EngineFindingKind[]),
  ]),
  severity,
  summary: message.describe('What is wrong, and where.'),
  detail: message.nullable().describe("The engine's own message."),
  advice: message.describe('What to do.'),
  graph: z.object({ space: spaceName, name: graphName }).nullable(),
});

/** As an agent reports it, with what its engine's remedy needs. */
export const finding = findingWords.extend(merged('findingFields'));
export type Finding = z.infer<typeof finding>;
export type FindingKind = Finding['kind'];

export function needsRestart({ kind }: Finding): boolean {
  return kind in ENGINE_FINDINGS && 'restart' in ENGINE_FINDINGS[kind as EngineFindingKind];
}
