/** An instance as its graph lists it. */
export interface Registered {
  graph: string;
  id: string;
  openedAt: number;
}

/** What one running server says of itself. Its times are by its own clock. */
export interface Claims {
  url: string;
  prefix: string;
  startedAt: number;
  now: number;
  bound: { graph: string; id: string }[];
}

export interface Claimants {
  servers: Claims[];
  /** Every known server answered. */
  complete: boolean;
  /** The runs of servers that others have replaced. */
  ended: { prefix: string; from: number; to: number }[];
}

/** `boots` has one replica's boot ids, the newest first. Each is the prefix of that run's instances, and its start. */
export function endedRuns(boots: string[]): Claimants['ended'] {
  const startOf = (boot = ''): number => Number(boot.slice(boot.lastIndexOf(' ') + 1));
  return boots.slice(1).map((boot, newer) => ({
    prefix: boot.slice(0, boot.lastIndexOf(' ')),
    from: startOf(boot),
    to: startOf(boots[newer]),
  }));
}

/** JanusGraph counts a process's instances in base 36. */
const COUNT = /^[0-9a-z]+$/;

/** Whether a process opened it that an agent has seen replaced. */
export function isProvenDead(instance: Registered, claimants: Claimants): boolean {
  const { id, openedAt } = instance;
  return (
    !claimantOf(instance, claimants) &&
    claimants.ended.some(
      ({ prefix, from, to }) =>
        id.startsWith(prefix) &&
        COUNT.test(id.slice(prefix.length)) &&
        from <= openedAt &&
        openedAt < to,
    )
  );
}

/** A server opens its first graphs before its port, and cannot be asked meanwhile. */
const START_MS = 90_000;

/**
 * Besides the instances that it binds, a server has those that it is opening or has evicted, which start with
 * its prefix. So do those of its last run in a container, but they are older than it.
 */
export function claimantOf(
  { graph, id, openedAt }: Registered,
  { servers }: Claimants,
): Claims | undefined {
  return servers.find(
    ({ prefix, startedAt, bound }) =>
      (id.startsWith(prefix) && openedAt >= startedAt) ||
      bound.some((one) => one.graph === graph && one.id === id),
  );
}

/** Why an instance must not be closed, or undefined if it is dead. */
export function whyAlive(instance: Registered, claimants: Claimants): string | undefined {
  const claimant = claimantOf(instance, claimants);
  if (claimant) return `The instance ${instance.id} belongs to ${claimant.url}, which runs.`;
  const young = claimants.servers.some(({ now }) => now - instance.openedAt < START_MS);
  return young && !claimants.complete && !isProvenDead(instance, claimants)
    ? `The instance ${instance.id} is less than ${START_MS / 1000} s old, and may belong to a server that is starting.`
    : undefined;
}
