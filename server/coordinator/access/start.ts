import { requireLoopback } from '../../runtime/listen.ts';
import type { ListenSettings } from '../../runtime/listen.ts';
import type { Log } from '../../runtime/log.ts';
import { repeat } from '../../runtime/repeat.ts';
import { pruneAudit } from '../../store/access/audit.ts';
import { FIRST_TOKEN, Keyring } from '../../store/access/keyring.ts';
import type { RunToken } from '../../store/access/keyring.ts';
import { supplyTokens } from '../../store/access/tokens.ts';
import type { SuppliedToken } from '../../store/access/tokens.ts';
import type { Database } from '../../store/database.ts';
import { Gate } from './gate.ts';

export interface AccessSettings {
  /** Undefined leaves the tokens that were supplied earlier as they are. */
  suppliedTokens: readonly SuppliedToken[] | undefined;
  runTokens: readonly RunToken[];
  /** The requests a second that a viewer's or an operator's token may make. */
  rateLimit: number;
  auditRetentionMs: number;
}

export interface Access {
  keyring: Keyring;
  gate: Gate;
  run(signal: AbortSignal): Promise<unknown>;
}

const PRUNE_MS = 60_000;

/** Refuses an address beyond loopback unless tokens are required. */
export async function startAccess(
  database: Database,
  settings: AccessSettings & ListenSettings & { log: Log },
): Promise<Access> {
  const { suppliedTokens, runTokens, log } = settings;
  for (const name of suppliedTokens ? await supplyTokens(database, suppliedTokens) : [])
    log.warn(`The supplied token ${name} has been revoked. Give it a new secret, or remove it.`);
  const keyring = new Keyring(database, { runTokens, withSessions: true });
  await keyring.refresh();
  if (!keyring.required) requireLoopback(settings, FIRST_TOKEN);
  const prune = (): Promise<void> => pruneAudit(database, settings.auditRetentionMs);
  return {
    keyring,
    gate: new Gate(keyring, settings.rateLimit),
    run: (signal) =>
      Promise.all([
        keyring.run(log, signal),
        repeat('pruning the audit trail', PRUNE_MS, prune, log, signal),
      ]),
  };
}
