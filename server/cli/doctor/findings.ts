import type { Finding } from '../../contract/finding.ts';
import { asMessage, graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import type { Proof } from '../../contract/routes/agents.ts';
import { diffSchema } from '../../contract/schema/diff.ts';

const DIFFERENCES_SHOWN = 5;

export interface DoctorFinding extends Finding {
  servers: string[];
}

interface Proven {
  server: string;
  proof: Proof & { pending?: string[] };
}

/** What one server answered to a query on one graph. */
export type Reading = Proven | { server: string; error: string };

export function unusable(server: string, doing: string, error: string): DoctorFinding {
  return {
    kind: 'replicaLost',
    severity: 'critical',
    summary: `${server} cannot ${doing}.`,
    detail: asMessage(error),
    advice:
      'Check that the server and its storage run, and that its address, ports and credentials are ' +
      'right. Keep it out of the load balancer until this passes.',
    graph: null,
    servers: [server],
  };
}

export function findingsOfGraph(graph: GraphName, readings: Reading[]): DoctorFinding[] {
  const failures = readings.filter((reading) => 'error' in reading);
  const proofs = readings.filter((reading) => 'proof' in reading);
  const findings: DoctorFinding[] = [];
  if (failures[0]) {
    const servers = failures.map(({ server }) => server);
    findings.push({
      kind: proofs.length > 0 ? 'bindingFailed' : 'noReadyReplica',
      severity: 'critical',
      summary: `${graphPath(graph)} cannot be queried on ${servers.join(', ')}.`,
      detail: asMessage(failures[0].error),
      advice:
        'Send no query for the graph there. `graphwarden up` with these flags binds what a server missed, ' +
        "and says why if it cannot. To do it by hand, see the engine's page under docs/.",
      graph,
      servers,
    });
  }
  const [largest, ...others] = byFingerprint(proofs);
  if (largest && others.length > 0) findings.push(diverged(graph, largest, others));
  return findings;
}

interface Group {
  proof: Proof;
  servers: string[];
}

function byFingerprint(proofs: Proven[]): Group[] {
  const groups = new Map<string, Group>();
  for (const { server, proof } of proofs) {
    groups.set(proof.fingerprint, {
      proof,
      servers: [...(groups.get(proof.fingerprint)?.servers ?? []), server],
    });
  }
  return [...groups.values()].sort((a, b) => b.servers.length - a.servers.length);
}

/** Which side is stale cannot be told without a refresh: the majority often is. */
function diverged(graph: GraphName, largest: Group, others: Group[]): DoctorFinding {
  const on = (group: Group): string => group.servers.join(', ');
  const differences = others.flatMap((other) =>
    diffSchema(largest.proof.schema, other.proof.schema).map(
      ({ section, name, expected, actual }) =>
        `${section}.${name} is ${shown(expected)} on ${on(largest)} and ${shown(actual)} on ${on(other)}.`,
    ),
  );
  const more = differences.length - DIFFERENCES_SHOWN;
  const detail = [
    ...differences.slice(0, DIFFERENCES_SHOWN),
    ...(more > 0 ? [`And ${more} more.`] : []),
  ].join(' ');
  return {
    kind: 'schemaDiverged',
    severity: 'warning',
    summary: `${graphPath(graph)} has one schema on ${on(largest)} and another on ${others.map(on).join(' and on ')}.`,
    detail: asMessage(
      detail || "They differ in the engine's own details, such as an id, a status or user data.",
    ),
    advice:
      'Change no schema until they agree: a stale server would write its old copy back. `graphwarden up` ' +
      "with these flags routes around stale servers and refreshes them. To do it by hand, see the engine's " +
      'page under docs/.',
    graph,
    servers: [largest, ...others].flatMap((group) => group.servers),
  };
}

function shown(element: string | null): string {
  return element === null ? 'missing' : `{${element}}`;
}
