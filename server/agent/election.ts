import type { Admin, ServerSettings } from '../engines/engine.ts';
import { withDeadline } from '../runtime/pause.ts';

const ASK_MS = 10_000;

/**
 * Finds the master among servers that have no names. Of those that say they are one it is the oldest,
 * so every agent finds the same, and a server that joins changes nothing.
 */
export class Election {
  readonly #adminOf: (server: ServerSettings) => Admin;
  #admins = new Map<string, Admin>();

  constructor(adminOf: (server: ServerSettings) => Admin) {
    this.#adminOf = adminOf;
  }

  /** The master's URL. Undefined while no server says that it is one. */
  async run(servers: readonly ServerSettings[], signal: AbortSignal): Promise<string | undefined> {
    const known = this.#admins;
    this.#admins = new Map(
      servers.map((server) => [server.url, known.get(server.url) ?? this.#adminOf(server)]),
    );
    const claims = await withDeadline(ASK_MS, signal, (within) =>
      Promise.all(
        [...this.#admins].map(async ([url, admin]) => {
          const since = await admin.masterSince?.(within).catch(() => null);
          return since ? [{ url, since }] : [];
        }),
      ),
    );
    const [oldest] = claims.flat().sort((a, b) => a.since - b.since);
    return oldest?.url;
  }
}
