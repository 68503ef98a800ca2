import { z } from 'zod';
import type { Finding } from '../../../contract/finding.ts';
import { INSTANCES_SHOWN } from '../instances/contract.ts';
import { asMessage, DEFAULT_SPACE, graphName } from '../../../contract/names.ts';
import type { Peers } from '../client/peers.ts';
import { scriptCall } from '../client/script-call.ts';
import type { Server } from '../client/server.ts';
import { isTested, TESTED_VERSIONS } from '../client/version.ts';
import { findDead } from '../instances/instances.ts';
import { wordsOfDead } from '../instances/alert.ts';
import { findingsOf } from '../../findings.ts';

/** Each check reads every graph, so it rests in proportion to what it took. */
const REST_FACTOR = 20;
const LONGEST_REST_MS = 60_000;
const GRAPHS_REPORTED = 40;

const faults = z.object({ unlogged: z.array(z.string()), dropped: z.array(z.string()) });
const readFaults = scriptCall<null, z.infer<typeof faults>>(['findings/faults'], faults);

function untested(version: string): Finding {
  return {
    kind: 'untestedVersion',
    severity: 'warning',
    summary: asMessage(`JanusGraph ${version} is not tested with Graphwarden.`),
    detail:
      'Its graphs are adopted, bound, proven and routed. What relies on its internals is off: creates, drops, ' +
      'schema refreshes, the search for dead instances, and all work on mixed indexes.',
    advice: `Run JanusGraph ${TESTED_VERSIONS.join(' or ')}, or a release of Graphwarden that knows this version.`,
    graph: null,
  };
}

async function deadInstances(peers: Peers, signal: AbortSignal): Promise<Finding[]> {
  const instances = (await findDead(peers, signal)).slice(0, INSTANCES_SHOWN);
  if (instances.length === 0) return [];
  const { summary, detail } = wordsOfDead(instances);
  const advice =
    'Name every server with --server, or its instances look dead. If no other program has these graphs open, ' +
    'close them with `graphwarden instance close`, or with forceCloseInstance.';
  const words = { summary: asMessage(summary), detail: asMessage(detail), advice };
  return [{ kind: 'deadInstance', severity: 'warning', ...words, graph: null, instances }];
}

async function graphFaults(server: Server, signal: AbortSignal): Promise<Finding[]> {
  const { unlogged, dropped } = await readFaults(server, null, signal);
  const each = (
    names: string[],
    words: (name: string) => Omit<Finding, 'graph' | 'severity'>,
  ): Finding[] =>
    names
      .filter((name) => graphName.safeParse(name).success)
      .slice(0, GRAPHS_REPORTED)
      .map((name) => ({
        ...words(name),
        severity: 'warning',
        graph: { space: DEFAULT_SPACE, name },
      }));
  return [
    ...each(unlogged, (name) => ({
      kind: 'indexUnprotected',
      summary: `${name} has mixed indexes, and its transaction log is off.`,
      detail: 'A write that an index refuses is lost, and nothing records it.',
      advice:
        'Run an indexer, which mends the index on a schedule. `graphwarden index protect` then sets tx.log-tx to true.',
    })),
    ...each(dropped, (name) => ({
      kind: 'dropMissed',
      summary: `${server.url} still serves ${name}, which was dropped.`,
      detail:
        'The server has the graph open, and ConfiguredGraphFactory has no graph of that name.',
      advice:
        'Drop the graph through Graphwarden, or run ConfiguredGraphFactory.close on this server, before a ' +
        'new graph takes the name.',
    })),
  ];
}

/** Repeats a check's last findings while it rests, and while it cannot be made. */
class Check {
  readonly #look: (signal: AbortSignal) => Promise<Finding[]>;
  #found: Finding[] | undefined;
  #restsUntil = 0;

  constructor(look: (signal: AbortSignal) => Promise<Finding[]>) {
    this.#look = look;
  }

  wake(): void {
    this.#restsUntil = 0;
  }

  async run(signal: AbortSignal): Promise<Finding[]> {
    const began = performance.now();
    if (this.#found && began < this.#restsUntil) return this.#found;
    // A wake during the look must not be lost.
    this.#restsUntil = Infinity;
    try {
      this.#found = await this.#look(signal);
    } catch (error) {
      this.wake();
      if (!this.#found?.length) throw error;
    }
    const restMs = Math.min(LONGEST_REST_MS, (performance.now() - began) * REST_FACTOR);
    if (this.#restsUntil > 0) this.#restsUntil = performance.now() + restMs;
    return this.#found;
  }
}

export class Diagnosis {
  readonly #checks: Check[];

  constructor(peers: Peers) {
    this.#checks = [
      new Check((signal) => deadInstances(peers, signal)),
      new Check((signal) => graphFaults(peers.self, signal)),
    ];
  }

  /** Makes the next diagnosis look again. */
  wake(): void {
    for (const check of this.#checks) check.wake();
  }

  async run(version: string, signal: AbortSignal): Promise<Finding[]> {
    if (!isTested(version)) return [untested(version)];
    return findingsOf(this.#checks.map((check) => check.run(signal)));
  }
}
