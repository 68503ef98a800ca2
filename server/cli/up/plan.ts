import type { ClusterSettings } from '../../contract/cluster.ts';
import type { ServerSettings } from '../../engines/engine.ts';
import type { ListenFlags } from '../listen-flags.ts';

export type Args = (string | number)[];
/** Secrets reach a part this way, as other users can read command lines. Undefined unsets a variable. */
export type Env = Record<string, string | undefined>;

export interface StockPlan {
  /** Those that are listed. Agents find the others by DNS. */
  servers: ServerSettings[];
  /** For each agent that runs here, its `--server`, and its replica unless it stands for a name's addresses. */
  agents: { server: string; replica: string | undefined }[];
  /** The flags that name the servers. */
  serverArgs: Args;
  /** The flags that name the engine's administrator. */
  loginArgs: Args;
}

export interface ClusterPlan {
  name: string;
  engine: string;
  settings: ClusterSettings;
  gatewayPort: number;
  /** How long the gateway may go on serving after it is told to stop. */
  drainMs: number;
  /** Undefined runs no shield. */
  shieldPort: number | undefined;
  /** The gateway's, with those of the other parts after it. 0 takes free ones. */
  metricsPort: number;
  sample: boolean;
  /** Undefined for the built-in engine. */
  stock: StockPlan | undefined;
  hasOpenSearch: boolean;
  /** More flags for each kind of part. */
  tuning: Partial<Record<'gateway' | 'indexer' | 'shield' | 'server', Args>>;
  /** Each goes only to the parts that need it. */
  secrets: Partial<Record<'engine' | 'openSearch' | 'shield', Env>>;
}

/** All that `up` runs, whether flags or a file described it. */
export interface UpPlan {
  dataDir: string;
  /** Undefined runs the embedded database. */
  databaseUrl: string | undefined;
  listen: Omit<ListenFlags, 'port'>;
  /** For every part, on top of the environment of `up`. */
  env: Env;
  coordinator: { port: number; args: Args; env: Env };
  clusters: ClusterPlan[];
}
