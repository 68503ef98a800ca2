import type { ClusterSettings } from '../../contract/cluster.ts';
import type { ServerSettings } from '../../engines/engine.ts';

export const BUILT_IN = 'builtin';

export type Args = (string | number)[];
/** Secrets reach a part this way, as other users can read command lines. Undefined unsets a variable. */
export type Env = Record<string, string | undefined>;

/** `flag` before each of the values that are set. */
export function flagged(flag: string, ...values: (string | number | undefined)[]): Args {
  return values.flatMap((value) => (value === undefined ? [] : [flag, value]));
}

export interface StockPlan {
  servers: ServerSettings[];
  /** Those that get an agent here. */
  withAgent: ServerSettings[];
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
  /** The gateway's, with those of the other parts after it. 0 takes free ones. */
  metricsPort: number;
  sample: boolean;
  /** Undefined for the built-in engine. */
  stock: StockPlan | undefined;
  /** For this cluster's parts alone, on top of the environment of `up`. */
  env: Env;
}

/** All that `up` runs, whether flags or a file described it. */
export interface UpPlan {
  dataDir: string;
  /** Undefined runs the embedded database. */
  databaseUrl: string | undefined;
  coordinator: { port: number; args: Args; env: Env };
  everyPartArgs: Args;
  clusters: ClusterPlan[];
}
