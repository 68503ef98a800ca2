import { loadRole } from '../../engines/roles.ts';
import { withDeadline } from '../../runtime/pause.ts';
import { currentServers } from '../dns/roster.ts';
import type { ServerFlags } from '../server-flags.ts';
import { doctor, isHealthy } from './doctor.ts';
import { renderReport } from './render.ts';

export interface Outcome {
  data: { healthy: boolean } & Record<string, unknown>;
  lines: string[];
}

export async function examine(flags: ServerFlags, timeoutMs: number): Promise<Outcome> {
  const adminOf = await loadRole(flags.engine, 'admin');
  const patients = (await currentServers(flags, adminOf)).map((settings) => ({
    id: settings.id,
    admin: adminOf(settings),
  }));
  const report = await withDeadline(timeoutMs, undefined, (signal) => doctor(patients, signal));
  return { data: { healthy: isHealthy(report), ...report }, lines: renderReport(report) };
}
