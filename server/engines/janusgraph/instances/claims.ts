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

export interface Census {
  servers: Claims[];
  /** Every known server answered. */
  complete: boolean;
}

/** A server opens its first graphs before its port, and cannot be asked meanwhile. */
const START_MS = 90_000;

/**
 * Besides the instances that it binds, a server has those that it is opening or has evicted, which start with
 * its prefix. So do those of its last run in a container, but they are older than it.
 */
export function claimantOf(
  { graph, id, openedAt }: Registered,
  { servers }: Census,
): Claims | undefined {
  return servers.find(
    ({ prefix, startedAt, bound }) =>
      (id.startsWith(prefix) && openedAt >= startedAt) ||
      bound.some((one) => one.graph === graph && one.id === id),
  );
}

/** Why an instance must not be closed, or undefined if it is dead. */
export function whyAlive(instance: Registered, census: Census): string | undefined {
  const claimant = claimantOf(instance, census);
  if (claimant) return `The instance ${instance.id} belongs to ${claimant.url}, which runs.`;
  const young = census.servers.some(({ now }) => now - instance.openedAt < START_MS);
  return young && !census.complete
    ? `The instance ${instance.id} is less than ${START_MS / 1000} s old, and may belong to a server that is starting.`
    : undefined;
}
