import { isDeepStrictEqual } from 'node:util';
import type { Graph } from '../contract/graph.ts';
import { asMessage } from '../contract/names.ts';
import type { Proof, Report } from '../contract/routes/agents.ts';
import { extendsSchema } from '../contract/schema/diff.ts';
import { isRefusal, NeedsRestart } from '../engines/engine.ts';
import type { Reading } from '../engines/engine.ts';
import { messageOf } from '../runtime/errors.ts';
import { Attempts } from './attempts.ts';
import { bindAndProve, refreshSchema } from './pass.ts';
import type { Pass } from './pass.ts';

/**
 * How long a binding may get no answer before it is reported as FAILED: in tries, or in time if it was READY. A silent
 * server is most often about to be found lost, which is one fault and not one for each graph.
 */
const QUIET_FAILURES = 3;
const QUIET_WHEN_READY_MS = 15_000;

const UNHEALED = "Its schema differs from the graph's, and it could not be made to read it again.";

/** A server that has not answered for a graph for this long may hang. */
const HUNG_MS = 60_000;
/** Replicas that cannot agree would otherwise each make their schema the graph's, again and again. */
const MOST_CLAIMS = 3;
const CLAIMS_WINDOW_MS = 600_000;
const CONTESTED = 'The replicas keep reading different schemas from storage.';

export interface Stuck {
  graph: string;
  /** A restart is known to be the cure. */
  certain: boolean;
}

/** Keeps one graph bound and proven on this replica. */
export class Binder {
  /** What was last reported. */
  state: Report['state'] = 'LOADING';
  stuck: Stuck | undefined;
  #pinned: boolean | null = null;
  /** What binding has changed on the server, and is yet to be reported. */
  #done: string[] = [];
  /** The schemas that it has lately reported as the newest. */
  #claims: { fingerprint: string; generation: number; at: number }[] = [];
  readonly #attempts = new Attempts();
  readonly #report: (incarnation: string, report: Report) => void;
  readonly #inTouch: () => boolean;
  #lastProof: { incarnation: string; generation: number; fingerprint: string } | undefined;
  #checkDue = false;
  #unreported = true;

  /** `inTouch` says whether the agent reaches a coordinator. */
  constructor(report: (incarnation: string, report: Report) => void, inTouch: () => boolean) {
    this.#report = report;
    this.#inTouch = inTouch;
  }

  hasProven({ generation }: Graph, incarnation: string | undefined): boolean {
    const last = this.#lastProof;
    return (
      this.state === 'READY' && last?.generation === generation && last.incarnation === incarnation
    );
  }

  /** Makes the next pass prove the binding although nothing has changed. */
  recheck(): void {
    this.#checkDue = true;
  }

  /** Makes the next pass prove and report, as the coordinator may have lost what it was told. */
  restate(): void {
    this.stuck = undefined;
    this.#attempts.aimAt();
  }

  /** Gives the wait before the next try, if one is needed. */
  async reconcile(pass: Pass): Promise<number | undefined> {
    const { graph } = pass;
    const attempts = this.#attempts;
    if (attempts.aimAt(pass.incarnation, graph.generation, graph.fingerprint, graph.retriedAt))
      this.#unreported = true;
    else if (attempts.waitMs) return attempts.waitMs;
    // A schema change that is under way would look like a difference.
    else if (!attempts.failures && (!this.#checkDue || graph.operation)) return undefined;
    this.#checkDue = false;
    const isNew = !this.#lastProof && !graph.wasReady && graph.origin !== 'adopted';
    try {
      return await this.#judge(pass, await bindAndProve(pass, isNew));
    } catch (error) {
      return this.#fail(pass, error);
    }
  }

  async #judge(pass: Pass, first: Reading): Promise<number | undefined> {
    const pinned = first.pinned ?? null;
    this.#done.push(...(first.done ?? []));
    const news = pinned !== this.#pinned || this.#done.length > 0;
    this.#pinned = pinned;
    this.stuck = undefined;
    const { graph, admin, capabilities, incarnation, signal } = pass;
    let proof: Proof = { schema: first.schema, fingerprint: first.fingerprint };
    let authoritative = capabilities.coherentSchema;
    if (!authoritative && graph.fingerprint !== null && proof.fingerprint !== graph.fingerprint) {
      authoritative = this.#isAhead(pass, proof);
      // First routed around, then refreshed, then proven.
      if (this.state === 'READY' && !this.#unreported)
        this.#say(pass, { state: 'STALE', ...proof });
      authoritative = (await refreshSchema(pass)) || authoritative;
      const { schema, fingerprint } = await admin.prove(graph, signal);
      proof = { schema, fingerprint };
    }
    this.#lastProof = { incarnation, generation: graph.generation, fingerprint: proof.fingerprint };

    if (proof.fingerprint === graph.fingerprint) {
      this.#attempts.succeed();
      if (news || this.#unreported || this.state !== 'READY') {
        const schema = isDeepStrictEqual(proof.schema, graph.schema) ? null : proof.schema;
        this.#say(pass, { state: 'READY', fingerprint: proof.fingerprint, schema });
      }
      return undefined;
    }
    // The coordinator answers news by changing the graph. Until it has, this is tried again like a failure.
    const waitMs = this.#attempts.fail();
    const contested =
      authoritative && !capabilities.coherentSchema && !this.#mayClaim(proof, graph);
    if ((authoritative && !contested) || graph.fingerprint === null)
      this.#say(pass, { state: 'STALE', ...proof, authoritative });
    else
      this.#say(pass, {
        state: 'STALE',
        ...proof,
        error: contested ? CONTESTED : UNHEALED,
        ...this.#retrying(waitMs),
      });
    return waitMs;
  }

  #mayClaim({ fingerprint }: Proof, { generation }: Graph): boolean {
    const at = performance.now();
    this.#claims = this.#claims.filter(
      (claim) => at - claim.at < CLAIMS_WINDOW_MS && claim.generation !== generation,
    );
    if (this.#claims.filter((claim) => claim.fingerprint === fingerprint).length >= MOST_CLAIMS)
      return false;
    this.#claims.push({ fingerprint, generation, at });
    return true;
  }

  /** Whether a schema that differs is newer than the graph's, on evidence other than a refresh. */
  #isAhead({ graph, incarnation, rebooted }: Pass, proof: Proof): boolean {
    const last = this.#lastProof;
    // A cache changes only by a write or by reading storage, so one that was in step has learned something.
    if (last?.generation === graph.generation && last.fingerprint === graph.fingerprint)
      return true;
    if (rebooted && last?.incarnation !== incarnation) return true;
    // An adopted graph's schema was only that of whichever replica reported first.
    const unconfirmed = graph.origin === 'adopted' && (graph.generation === 1 || !graph.wasReady);
    return unconfirmed && extendsSchema(proof.schema, graph.schema ?? {});
  }

  #fail(pass: Pass, error: unknown): number {
    const attempts = this.#attempts;
    const waitMs = attempts.fail();
    const certain = error instanceof NeedsRestart;
    const hung = !isRefusal(error) && attempts.failingMs > HUNG_MS;
    this.stuck = certain || hung ? { graph: pass.graph.uid, certain } : undefined;
    const serving = this.state === 'READY' && !this.#unreported;
    const lasting = serving
      ? attempts.failingMs > QUIET_WHEN_READY_MS
      : attempts.failures > QUIET_FAILURES;
    if (isRefusal(error) || (lasting && this.#inTouch())) {
      this.#say(pass, {
        state: 'FAILED',
        error: asMessage(messageOf(error)),
        ...this.#retrying(waitMs),
      });
    }
    return waitMs;
  }

  #retrying(waitMs: number): Partial<Report> {
    return {
      attempts: this.#attempts.failures,
      nextTryAt: new Date(Date.now() + waitMs).toISOString(),
    };
  }

  #say({ graph, incarnation }: Pass, word: Partial<Report> & Pick<Report, 'state'>): void {
    this.state = word.state;
    this.#unreported = false;
    const blank = {
      fingerprint: null,
      schema: null,
      error: null,
      attempts: 0,
      nextTryAt: null,
      authoritative: false,
    };
    this.#report(incarnation, {
      graph: graph.uid,
      generation: graph.generation,
      ...blank,
      pinned: this.#pinned,
      done: [...new Set(this.#done.splice(0))],
      ...word,
    });
  }
}
