import { setMaxListeners } from 'node:events';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import type { Admin, GraphRef, Listing } from '../../engines/engine.ts';
import { messageOf } from '../../runtime/errors.ts';
import { pause } from '../../runtime/pause.ts';
import { findingsOfGraph, unusable } from './findings.ts';
import type { DoctorFinding, Reading } from './findings.ts';

const GRAPHS_AT_ONCE = 4;
/** A create, a drop or a schema change in progress looks like a fault for about this long. */
const SECOND_LOOK_MS = 1000;
/** Doctor has no records, and nothing that it calls needs them. */
const UNRECORDED = {
  uid: '00000000-0000-0000-0000-000000000000',
  origin: 'adopted',
  nameDroppedAt: null,
} as const;

/** The calls that write nothing. */
export interface Patient {
  id: string;
  admin: Pick<Admin, 'describe' | 'list' | 'prove' | 'diagnose'>;
}

export interface DoctorReport {
  servers: { id: string; version: string | null; notes: string[] }[];
  /** What agents will change when they adopt the graphs, and in which. A detach undoes it. */
  adoption: { change: string; graphs: string[] }[];
  /** The server that listed the graphs, if its engine opens them in order to list them. */
  listedBy: string | null;
  graphs: number;
  /** Graphs that were not judged before time ran out. */
  unchecked: number;
  findings: DoctorFinding[];
}

/** Examines a cluster. When `signal` aborts, it gives what it has found so far. */
export async function doctor(patients: Patient[], signal: AbortSignal): Promise<DoctorReport> {
  // Each call in flight listens to it, and Node would warn of a leak at eleven.
  setMaxListeners(0, signal);
  const findings: DoctorFinding[] = [];
  const failed = (id: string, doing: string) => (error: unknown) => {
    findings.push(unusable(id, doing, messageOf(error)));
    return null;
  };
  const described = await Promise.all(
    patients.map(async (patient) => ({
      ...patient,
      info: await patient.admin.describe(signal).catch(failed(patient.id, 'be used')),
    })),
  );
  const usable = described.filter(({ info }) => info !== null);
  const diagnosed = usable.map(async ({ id, admin }) => {
    const found = await admin.diagnose(signal).catch(failed(id, 'be examined'));
    for (const finding of found ?? []) {
      // What is wrong with the cluster as a whole is seen by each server.
      const seen = findings.find(({ summary }) => summary === finding.summary);
      if (seen) seen.servers = [...seen.servers, id].sort();
      else findings.push({ ...finding, servers: [id] });
    }
  });

  // Only one is asked, and the one that made the graphs, so that the others stay as they were found.
  const lister = usable.find(({ info }) => info?.capabilities.provisions) ?? usable[0];
  const list = async (): Promise<Listing | null> =>
    lister ? lister.admin.list(signal).catch(failed(lister.id, 'list the graphs')) : null;

  const listing = await list();
  const graphs = listing?.graphs ?? [];
  const first = await examine(usable, graphs, signal);
  let { faults } = first;
  if (faults.length > 0 && !signal.aborted) {
    await pause(SECOND_LOOK_MS, signal);
    const remaining = new Set(
      ((!signal.aborted && (await list())?.graphs) || graphs).map(graphPath),
    );
    const suspects = faults.filter(({ graph }) => remaining.has(graphPath(graph)));
    const second = await examine(
      usable,
      suspects.map(({ graph }) => graph),
      signal,
    );
    faults = second.unchecked > 0 ? suspects : second.faults;
  }
  await Promise.all(diagnosed);
  findings.push(...faults.flatMap((fault) => fault.findings));

  return {
    servers: described.map(({ id, info }) => ({
      id,
      version: info?.version ?? null,
      notes: info?.notes ?? [],
    })),
    adoption: [...first.pending].map(([change, paths]) => ({ change, graphs: [...paths].sort() })),
    listedBy: listing?.passive ? null : (lister?.id ?? null),
    graphs: graphs.length,
    unchecked: first.unchecked,
    findings: findings.sort(
      (a, b) => a.severity.localeCompare(b.severity) || a.summary.localeCompare(b.summary),
    ),
  };
}

export function isHealthy({ findings, unchecked }: DoctorReport): boolean {
  return findings.length === 0 && unchecked === 0;
}

interface Fault {
  graph: GraphName;
  findings: DoctorFinding[];
}

async function examine(
  patients: Patient[],
  graphs: GraphName[],
  signal: AbortSignal,
): Promise<{ faults: Fault[]; unchecked: number; pending: Map<string, Set<string>> }> {
  const result = {
    faults: [] as Fault[],
    unchecked: graphs.length,
    pending: new Map<string, Set<string>>(),
  };
  const queue = graphs.values();
  const work = async (): Promise<void> => {
    for (const { space, name } of queue) {
      const graph = { space, name };
      const ref: GraphRef = { ...graph, ...UNRECORDED };
      const readings = await Promise.all(
        patients.map(({ id, admin }) =>
          admin.prove(ref, signal).then(
            (proof): Reading => ({ server: id, proof }),
            (error: unknown): Reading => ({ server: id, error: messageOf(error) }),
          ),
        ),
      );
      if (signal.aborted) return;
      result.unchecked--;
      for (const change of readings.flatMap(
        (reading) => ('proof' in reading && reading.proof.pending) || [],
      ))
        result.pending.set(change, (result.pending.get(change) ?? new Set()).add(graphPath(graph)));
      const findings = findingsOfGraph(graph, readings);
      if (findings.length > 0) result.faults.push({ graph, findings });
    }
  };
  await Promise.all(Array.from({ length: GRAPHS_AT_ONCE }, work));
  return result;
}
