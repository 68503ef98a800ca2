import { partsOf } from './parts.ts';
import type { ClusterPlan } from './plan.ts';

export interface PortUse {
  port: number;
  /** Undefined for the coordinator. */
  cluster: string | undefined;
  setting: 'coordinator' | 'gateway' | 'shield' | 'metrics';
  /** As in "the gateway of social". */
  user: string;
}

interface Listeners {
  coordinator: { port: number };
  clusters: ClusterPlan[];
}

const NOWHERE = { coordinatorUrl: '', dataDir: '', embeddedDatabase: false, token: {} };

/** Every port that the plan fixes. */
export function portUses({ coordinator, clusters }: Listeners): PortUse[] {
  const uses: PortUse[] = [
    { port: coordinator.port, cluster: undefined, setting: 'coordinator', user: 'the coordinator' },
  ];
  for (const cluster of clusters) {
    for (const { name, ports } of partsOf(cluster, NOWHERE)) {
      for (const [flag, port] of Object.entries(ports)) {
        if (typeof port !== 'number') continue;
        const part = `the ${name}${clusters.length > 1 ? ` of ${cluster.name}` : ''}`;
        const serves = flag === '--port' && (name === 'gateway' || name === 'shield');
        uses.push({
          port,
          cluster: cluster.name,
          setting: serves ? name : 'metrics',
          user: serves ? part : `the metrics of ${part}`,
        });
      }
    }
  }
  return uses.filter(({ port }) => port !== 0);
}

/** Each use of a port that cannot be, with the reason. */
export function portClashes(plan: Listeners): { use: PortUse; rule: string }[] {
  const uses = portUses(plan);
  return uses.flatMap((use) => {
    const { port, user } = use;
    if (port > 65_535) return { use, rule: `leaves no port for ${user}, as ${port} is too high` };
    const first = uses.find((other) => other.port === port) ?? use;
    return first === use
      ? []
      : { use, rule: `gives port ${port} to both ${first.user} and ${user}` };
  });
}
