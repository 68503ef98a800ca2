import { randomBytes } from 'node:crypto';
import { startCluster } from './cluster.ts';
import type { ClusterOptions } from './cluster.ts';

const secret = () => randomBytes(24).toString('hex');

export const secrets = {
  operator: secret(),
  viewer: secret(),
  agent: secret(),
  /** The agent of the cluster `other`. */
  stranger: secret(),
  metrics: secret(),
};

export const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

/** A cluster that gets its tokens as a chart supplies them: one server, a gateway and an indexer. */
export async function startGuardedCluster(options: ClusterOptions = {}) {
  const metrics = { GRAPHWARDEN_METRICS_TOKEN: secrets.metrics };
  const cluster = await startCluster({
    ...options,
    servers: 0,
    token: secrets.operator,
    coordinatorEnv: {
      ...metrics,
      GRAPHWARDEN_TOKENS: `olga:operator=${secrets.operator}, vera:viewer=${secrets.viewer}
        parts:agent:local=${secrets.agent} strangers:agent:other=${secrets.stranger}`,
    },
  });
  const env = { ...metrics, GRAPHWARDEN_TOKEN: secrets.agent };
  await Promise.all([
    cluster.addServer({ env }),
    cluster.addGateway({ env }),
    cluster.addIndexer({ env: metrics }),
  ]);
  return cluster;
}
