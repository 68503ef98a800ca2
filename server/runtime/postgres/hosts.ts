import pg from 'pg';
import { codeOf, messageOf } from '../errors.ts';
import { readAddress } from './address.ts';

const NO_TLS = 'The server does not support SSL connections';

/** The host is there, and may take the connection with or without TLS where it refused this one. */
const isRefusal = (error: unknown): boolean =>
  messageOf(error) === NO_TLS || /^28|CERT|SIGNATURE|SSL/.test(String(codeOf(error)));

export interface Way extends pg.ClientConfig {
  /** Throws for a connection that will not do. */
  onConnect(client: pg.ClientBase): Promise<void>;
}

/** The hosts of a DATABASE_URL. It stays with the way of connecting that worked last. */
export class Hosts {
  readonly ways: Way[];
  #last = 0;

  constructor(url: string, defaults: pg.ClientConfig) {
    const hosts = readAddress(url);
    async function onConnect(client: pg.ClientBase): Promise<void> {
      if (hosts.length > 1 && (await client.query('SELECT WHERE pg_is_in_recovery()')).rowCount)
        throw new Error('the server is a standby');
    }
    this.ways = hosts.flat().map((way) => ({ ...defaults, ...way, onConnect }));
  }

  async reach<T>(connect: (way: Way) => Promise<T>): Promise<T> {
    const errors: unknown[] = [];
    const away = new Set<string>();
    for (const way of [...this.ways.slice(this.#last), ...this.ways.slice(0, this.#last)]) {
      const host = `${way.host}:${way.port}`;
      if (away.has(host)) continue;
      try {
        const connection = await connect(way);
        this.#last = this.ways.indexOf(way);
        return connection;
      } catch (error) {
        errors.push(error);
        if (!isRefusal(error)) away.add(host);
      }
    }
    throw errors.find((error) => messageOf(error) !== NO_TLS) ?? errors[0];
  }

  /** Runs `use` on a connection of its own, which is cut afterwards. */
  async withClient<T>(use: (client: pg.Client) => Promise<T>, signal: AbortSignal): Promise<T> {
    let client: pg.Client | undefined;
    const cut = (): void => void client?.connection.stream.destroy();
    signal.addEventListener('abort', cut);
    try {
      const connected = await this.reach(async (way) => {
        cut();
        signal.throwIfAborted();
        // The statement that was using the connection fails by itself.
        client = new pg.Client(way).on('error', () => undefined);
        await client.connect();
        await way.onConnect(client);
        return client;
      });
      return await use(connected);
    } finally {
      signal.removeEventListener('abort', cut);
      cut();
    }
  }
}
