import type { Finding } from '../../../contract/finding.ts';
import { graphPath } from '../../../contract/names.ts';
import type { GraphName } from '../../../contract/names.ts';
import { pause } from '../../../runtime/pause.ts';
import { isRefusal } from '../../engine.ts';
import { succeeds } from '../client/failures.ts';
import { CrossedAnswer } from '../client/gremlin.ts';
import { TESTED_VERSIONS } from '../graphs/boot.ts';
import { SCRIPTS } from '../scripts/scripts.ts';
import { openGraphs, storedIn, unstoredGraphs } from '../graphs/inventory.ts';
import type { Server, Servers } from '../client/server.ts';
import { findingsOf } from '../../findings.ts';
import { blockedTasks } from './blocked-tasks.ts';

/**
 * Only some of the connections behind REST `/gremlin` may be crossed, and it reuses the latest, so echoes
 * must overlap to reach the others. That takes a small server's every thread, so routine checks send one:
 * it gets the connection that the next caller would.
 */
const SEARCH = { rounds: 8, echoes: 4 };
const ROUTINE = { rounds: 1, echoes: 1 };
/** A server closes connections that were idle for 40 s, looking every 20 s. Echoes would keep a bad one. */
const CROSSED_REST_MS = 70_000;
/** Finding a missed drop costs the server a call to PD for each graph. */
const DROP_CHECK_MS = 15_000;
/** A drop in progress looks like a missed one, for 10 s where a store fails it. */
const DROP_SETTLE_MS = 13_000;
const TASK_CHECK_MS = 15_000;
const LOOK_AGAIN_MS = 1000;
const MAX_DROPS_REPORTED = 50;

type Check = (signal: AbortSignal) => Promise<Finding[]>;

/** The checks for one run of a server. */
export function diagnosis(servers: Servers, version: string): Check {
  const untested = TESTED_VERSIONS.includes(version) ? [] : [untestedVersion(version)];
  let clean = false;
  const crossed = resting(
    async (signal) => {
      const found = await crossedAnswers(servers.self, clean ? ROUTINE : SEARCH, signal);
      clean = found.length === 0;
      return found;
    },
    (found) => (found.length > 0 ? CROSSED_REST_MS : 0),
  );
  const dropped = resting(
    (signal, before) => missedDrops(servers, before, signal),
    (found) => (found.length > 0 ? 0 : DROP_CHECK_MS),
  );
  const blocked = resting(
    (signal, before) => blockedTasks(servers.self, before, signal),
    () => TASK_CHECK_MS,
  );
  const checks = untested.length ? [crossed, dropped] : [crossed, dropped, blocked];
  return async (signal) => [
    ...untested,
    ...(await findingsOf(checks.map((check) => check(signal)))),
  ];
}

function untestedVersion(version: string): Finding {
  return {
    kind: 'untestedVersion',
    severity: 'warning',
    summary: `HugeGraph ${version} is not tested with Graphwarden.`,
    detail:
      'Its caches, worker ids and stored settings are left as they are, so each graph is kept to one replica.',
    advice: `Run HugeGraph ${TESTED_VERSIONS.join(' or ')}, or a release of Graphwarden that knows this version.`,
    graph: null,
  };
}

/** Repeats a check's last findings for as long as `restMs` says. The next check is given them. */
function resting(
  check: (signal: AbortSignal, before: Finding[]) => Promise<Finding[]>,
  restMs: (found: Finding[]) => number,
): Check {
  let last = { found: [] as Finding[], until: 0 };
  return async (signal) => {
    if (performance.now() < last.until) return last.found;
    const found = await check(signal, last.found);
    last = { found, until: performance.now() + restMs(found) };
    return found;
  };
}

async function crossedAnswers(
  server: Server,
  { rounds, echoes }: typeof SEARCH,
  signal: AbortSignal,
): Promise<Finding[]> {
  let own = true;
  for (let round = 0; round < rounds && own; round++)
    own = (
      await Promise.all(Array.from({ length: echoes }, () => getsOwnAnswer(server, signal)))
    ).every(Boolean);
  if (own) return [];
  return [
    {
      kind: 'answersCrossed',
      severity: 'critical',
      summary: `REST /gremlin on ${server.url} hands callers each other's results.`,
      detail: "An echo was answered with another request's result.",
      advice:
        'Send scripts through the gateway, which never causes this and withholds such an answer. One query straight ' +
        'to the server for a graph that is not bound causes it. It ends a minute after the last one, or with a restart.',
      graph: null,
    },
  ];
}

/** Where REST cannot pass our password on, there is no telling. */
async function getsOwnAnswer(server: Server, signal: AbortSignal): Promise<boolean> {
  const echo = succeeds(
    server.gremlin.overRest(SCRIPTS.nothing, {}, signal),
    (error) => server.gremlin.hasPort && isRefusal(error),
  );
  return succeeds(echo, (error) => error instanceof CrossedAnswer);
}

/** `before` is what the last check found, which needs no waiting for. */
async function missedDrops(
  servers: Servers,
  before: Finding[],
  signal: AbortSignal,
): Promise<Finding[]> {
  const known = new Set(before.flatMap(({ graph }) => (graph ? graphPath(graph) : [])));
  const end = performance.now() + DROP_SETTLE_MS;
  let missed = (await droppedButOpen(servers, signal)).slice(0, MAX_DROPS_REPORTED);
  while (missed.some((graph) => !known.has(graphPath(graph))) && performance.now() < end) {
    await pause(LOOK_AGAIN_MS, signal);
    const still = new Set((await droppedButOpen(servers, signal)).map(graphPath));
    missed = missed.filter((graph) => still.has(graphPath(graph)));
  }
  return missed.map((graph) => ({
    kind: 'dropMissed',
    severity: 'warning',
    summary: `${servers.self.url} still serves ${graphPath(graph)}, which was dropped.`,
    detail: 'The server has the graph open, and PD has no graph of that name.',
    advice:
      'Its watch on PD is deaf, as happens when PD restarts. Drop the graph through Graphwarden, send the ' +
      'drop to this server while no new graph has the name, or restart the server.',
    graph,
  }));
}

async function droppedButOpen({ self, peers }: Servers, signal: AbortSignal): Promise<GraphName[]> {
  const open = await openGraphs(self, signal);
  const spaces = [...new Set(open.map(({ space }) => space))];
  // A list opens every graph on the server that gives it. The master, which made them, has them open.
  const master = peers?.find((peer) => peer.master);
  const { graphs } = master
    ? await storedIn([master], spaces, signal).catch(() => storedIn([self], spaces, signal))
    : await storedIn([self], spaces, signal);
  return (await unstoredGraphs(self, open, graphs, signal)).dropped;
}
