import { isIPv6 } from 'node:net';
import { hostOf, idOfServer } from '../contract/names.ts';
import type { ServerSettings } from '../engines/engine.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Log } from '../runtime/log.ts';
import type { Election } from './election.ts';

export interface RosterOptions {
  /** One with a `dnsName` stands for every address of that name. */
  entries: readonly ServerSettings[];
  /** The master's address, whose host is looked up too. Absent for an engine that has none. */
  master: string | undefined;
  /** Finds the master where nothing names it. */
  election?: Pick<Election, 'run'> | undefined;
  /** A name's addresses. An IP address gives itself. */
  lookUp(name: string, signal: AbortSignal): Promise<string[]>;
  log: Log;
}

function at(url: string, address: string): string {
  const moved = new URL(url);
  moved.hostname = isIPv6(address) ? `[${address}]` : address;
  return moved.origin;
}

/** The servers that a list and some DNS names stand for. A failed or empty lookup changes nothing. */
export class Roster {
  /** Without `peers`. It is replaced, never changed. */
  servers: readonly ServerSettings[] = [];
  readonly #options: RosterOptions;
  readonly #addresses = new Map<string, string[]>();
  readonly #troubles = new Map<string, string>();
  #elected: string | undefined;

  constructor(options: RosterOptions) {
    this.#options = options;
  }

  /** Why a name has never given an address, or undefined when each has. */
  get trouble(): string | undefined {
    return [...this.#troubles].find(([name]) => !this.#addresses.has(name))?.[1];
  }

  /** Gives the entries' names whose lookup worked this time. */
  async refresh(signal: AbortSignal): Promise<string[]> {
    const { entries, master, election } = this.#options;
    const names = [...new Set(entries.flatMap(({ dnsName }) => dnsName ?? []))];
    const all = new Set([...names, ...(master === undefined ? [] : [hostOf(master)])]);
    await Promise.all([...all].map((name) => this.#lookUp(name, signal)));
    const found = this.#found();
    // While no server says that it is the master, the last one stays.
    this.#elected = (await election?.run(found, signal)) ?? this.#elected;
    const before = new Map(this.servers.map(({ id, master }) => [id, master]));
    this.servers = found.map((server) => ({
      ...server,
      master: this.#isMaster(server) ?? before.get(server.id) ?? false,
    }));
    return names.filter((name) => !this.#troubles.has(name));
  }

  /** A server's settings, in which `master` and `peers` follow every later lookup. */
  follow(server: ServerSettings): ServerSettings {
    let master = server.master;
    // Peers that are not known are not the same as none.
    const peers = (): ServerSettings[] | undefined =>
      this.trouble ? undefined : this.servers.filter(({ id }) => id !== server.id);
    const isMaster = (): boolean => this.#isMaster(server) ?? master;
    return {
      ...server,
      get master(): boolean {
        return (master = isMaster());
      },
      get peers(): ServerSettings[] | undefined {
        return peers();
      },
    };
  }

  async #lookUp(name: string, signal: AbortSignal): Promise<void> {
    const { log, master } = this.#options;
    try {
      const addresses = [...new Set(await this.#options.lookUp(name, signal))].sort();
      if (!addresses.length) throw new Error('it has no address');
      if (String(addresses) !== String(this.#addresses.get(name))) {
        log.info({ dnsName: name, addresses }, 'the addresses have changed');
        if (addresses.length > 1 && master !== undefined && name === hostOf(master))
          log.warn(`the master's name ${name} has several addresses, so it names no master`);
      }
      this.#addresses.set(name, addresses);
      this.#troubles.delete(name);
    } catch (error) {
      const trouble = `The lookup of ${name} failed: ${messageOf(error)}`;
      if (!this.#troubles.has(name) && !signal.aborted)
        log.warn(`${trouble}. Nothing is forgotten.`);
      this.#troubles.set(name, trouble);
    }
  }

  /** Undefined while the master's name does not stand for one address: two masters would be worse than none. */
  #isMaster({ url }: ServerSettings): boolean | undefined {
    const { master } = this.#options;
    if (master === undefined || url === master) return url === (master ?? this.#elected);
    const [address, second] = this.#addresses.get(hostOf(master)) ?? [];
    return address === undefined || second !== undefined ? undefined : url === at(master, address);
  }

  /** Each server once, though several entries may stand for it. */
  #found(): ServerSettings[] {
    const found = this.#options.entries.flatMap((entry) =>
      entry.dnsName === undefined
        ? [entry]
        : (this.#addresses.get(entry.dnsName) ?? []).map((address) => serverAt(entry, address)),
    );
    return [...new Map(found.map((server) => [server.id, server])).values()];
  }
}

/** The server that an entry's name stands for at one address. */
export function serverAt(entry: ServerSettings, address: string): ServerSettings {
  const url = at(entry.url, address);
  const gremlinUrl = entry.gremlinUrl && at(entry.gremlinUrl, address);
  return { ...entry, id: idOfServer(url), url, gremlinUrl, master: false };
}
