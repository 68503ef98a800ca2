import { destinationsIn } from '../../coordinator/alerts/delivery/destinations.ts';
import { UsageError } from '../../runtime/errors.ts';
import type { Env } from '../up/plan.ts';
import type { Reading } from './clusters.ts';
import type { ConfigForm } from './form.ts';

/** The coordinator's variables for the kinds of destination that the file lists. */
export function alertsEnv(alerts: ConfigForm['alerts'], { secrets, mistakes }: Reading): Env {
  const env: Env = {};
  for (const [kind, items] of Object.entries(alerts ?? {})) {
    const variable = `GRAPHWARDEN_${kind.toUpperCase()}_URL`;
    const good: string[] = [];
    const accepted = (...addresses: string[]): boolean => {
      try {
        return destinationsIn({ [variable]: addresses.join(' ') }).length >= addresses.length;
      } catch (error) {
        if (error instanceof UsageError) return false;
        throw error;
      }
    };
    items.forEach((item, place) => {
      const path = ['alerts', kind, place];
      const address = typeof item === 'string' ? item : secrets.read(item, path);
      if (address === undefined) return;
      if (!accepted(address)) mistakes.push({ path, rule: 'must hold an http(s) address' });
      else if (!accepted(...good, address)) mistakes.push({ path, rule: 'is listed twice' });
      else good.push(address);
    });
    env[variable] = good.join(' ');
  }
  return env;
}
