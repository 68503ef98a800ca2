import type { Alert } from '../../../contract/alert.ts';
import { newAlert } from '../lifecycle.ts';
import type { Notice } from './notices.ts';

function alertOf(cluster: string, since: number): Alert {
  return newAlert(cluster, {
    kind: 'databaseAway',
    summary: "Graphwarden's database does not answer.",
    advice:
      'Bring the database back, and check its disk for space. Until then nothing can be changed, and no other alert is raised.',
    since: new Date(since).toISOString(),
  });
}

/** The one alert that cannot be stored. The sender that led when the database went away keeps it in memory. */
export class Outage {
  #since: number | undefined;
  /** By cluster, what the destination has been told. */
  readonly #told = new Map<string, { alert: Alert; at: number }>();

  begin(now: number): void {
    this.#since ??= now;
  }

  end(): void {
    this.#since = undefined;
  }

  due(clusters: string[], now: number, patienceMs: number, repeatMs: number): Notice[] {
    const since = this.#since;
    if (since === undefined) {
      const resolvedAt = new Date(now).toISOString();
      return [...this.#told.values()].map(({ alert }) => ({
        status: 'resolved',
        alert: { ...alert, resolvedAt },
      }));
    }
    return clusters.flatMap((cluster) => {
      const told = this.#told.get(cluster);
      if (told ? now - told.at < repeatMs : now - since < patienceMs) return [];
      return { status: 'firing', alert: told?.alert ?? alertOf(cluster, since) };
    });
  }

  record(notices: Notice[], at: number): void {
    for (const { status, alert } of notices) {
      if (status === 'firing') this.#told.set(alert.cluster, { alert, at });
      else this.#told.delete(alert.cluster);
    }
  }
}
