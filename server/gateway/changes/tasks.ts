import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { isProblem } from '../../contract/api/problem.ts';
import { backoffMs } from '../../runtime/backoff.ts';
import { coalesce } from '../../runtime/coalesce.ts';
import { pause } from '../../runtime/pause.ts';
import { bounds } from '../bounds.ts';
import type { Context } from '../context.ts';
import { isGone } from '../routing/discovery.ts';
import type { Call } from '../upstream/connections.ts';
import { takeOperation } from './operation.ts';

const SOON = { firstMs: 20, maxMs: 250 };
const LATER_MS = 1000;
const GRANT_MS = 10_000;

type Progress = 'running' | 'ended' | 'hidden';

interface Followed {
  graph: string;
  /** Looks at the task now. True once there is nothing more to do about it. */
  settle: () => Promise<boolean>;
}

/** What a read of a graph's tasks needs to know. */
export interface FollowedTasks {
  follows(graph: GraphName): boolean | Promise<boolean>;
  /** Returns when every task of the graph that had ended by now has had its effect spread. */
  catchUp(graph: GraphName): Promise<void>;
}

/**
 * Follows schema writes that take effect in a task. Replicas that proved the schema while the task ran
 * hold a state that its end makes stale, so they must prove it again then.
 */
export class Tasks implements FollowedTasks {
  readonly #context: Context;
  readonly #followed = new Set<Followed>();
  readonly #loops = new Set<Promise<void>>();

  constructor(context: Context) {
    this.#context = context;
  }

  get count(): number {
    return this.#followed.size;
  }

  /** Most tasks are short, and waiting for them within their operation leaves nothing to follow. */
  async endsSoon(question: Call): Promise<boolean> {
    const { halt } = this.#context;
    const deadline = performance.now() + bounds.taskWaitMs;
    for (let looks = 1; performance.now() < deadline && !halt.aborted; looks++) {
      await pause(backoffMs(SOON, looks), halt);
      const progress = await this.#look(question);
      if (progress !== 'running') return progress === 'ended';
    }
    return false;
  }

  /** When the task ends, takes an operation with no call in it, which has the schema observed and spread. */
  follow(graph: GraphName, question: Call): void {
    if (this.count >= bounds.followedTasks) return this.#abandon(graph, 'too many are followed');
    let settled = false;
    const settle = coalesce(async () => (settled ||= await this.#settle(graph, question)));
    const followed = { graph: graphPath(graph), settle };
    this.#followed.add(followed);
    const loop = this.#poll(graph, settle).finally(() => {
      this.#followed.delete(followed);
      this.#loops.delete(loop);
    });
    this.#loops.add(loop);
  }

  follows(graph: GraphName): boolean {
    return this.#of(graph).length > 0;
  }

  async catchUp(graph: GraphName): Promise<void> {
    await Promise.all(this.#of(graph).map(({ settle }) => settle()));
  }

  async stopped(): Promise<void> {
    await Promise.all(this.#loops);
  }

  #of(graph: GraphName): Followed[] {
    return [...this.#followed].filter((followed) => followed.graph === graphPath(graph));
  }

  async #poll(graph: GraphName, settle: () => Promise<boolean>): Promise<void> {
    const { halt } = this.#context;
    const deadline = performance.now() + bounds.followMs;
    while (!halt.aborted && performance.now() < deadline) {
      if (await settle()) return;
      await pause(LATER_MS, halt);
    }
    this.#abandon(graph, halt.aborted ? 'the gateway is stopping' : 'it has run for too long');
  }

  async #look(question: Call): Promise<Progress> {
    const { router, protocol } = this.#context;
    const upstream = router.pick({ graphs: [], provisioner: true, port: 'rest' });
    const result = await upstream?.send(question);
    return result?.ending === 'replied' ? protocol.readTask(result.reply) : 'running';
  }

  async #settle(graph: GraphName, question: Call): Promise<boolean> {
    if (isGone(this.#context.mirror.state.graphNamed(graph))) return true;
    const progress = await this.#look(question);
    if (progress === 'hidden') this.#abandon(graph, 'its caller may not read it');
    if (progress !== 'ended') return progress === 'hidden';
    try {
      const grant = await takeOperation(this.#context, { graph, kind: 'schema' }, GRANT_MS);
      await grant.end({ outcome: 'applied' });
      return true;
    } catch (error) {
      return isProblem(error, 'not-found', 'conflict', 'observed');
    }
  }

  #abandon(graph: GraphName, reason: string): void {
    this.#context.log.warn(
      { graph: graphPath(graph), reason },
      "A schema task is not followed to its end. The agents' periodic check will find its effect.",
    );
  }
}
