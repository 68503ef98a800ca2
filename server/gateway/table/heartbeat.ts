import type { Mirror } from '../../client/mirror.ts';
import type { Event } from '../../contract/event.ts';
import { timing } from '../../contract/limits.ts';
import type { Traffic } from '../../contract/traffic.ts';
import { coalesce } from '../../runtime/coalesce.ts';
import { messageOf } from '../../runtime/errors.ts';
import { pause } from '../../runtime/pause.ts';
import type { Member } from '../member.ts';
import { sharedNow } from './fence.ts';
import type { Fence } from './fence.ts';

const DEADLINE_MS = 2000;

/** Whether a drop, a schema write or a drain may be waiting for gateways to apply this event. */
export function stopsRouting(event: Event): boolean {
  switch (event.kind) {
    case 'graph': {
      const { phase, generation } = event.value;
      return phase === 'published' ? generation > 1 : phase !== 'preparing';
    }
    case 'binding':
      return event.value.state === 'STALE' || event.value.state === 'FAILED';
    default:
      return true;
  }
}

type HeartbeatContext = Member & { mirror: Mirror };
/** It returns only when all of the gateway routes by the table as it was at the call. */
type CountTraffic = () => Traffic | Promise<Traffic>;

/** The gateway's lease, and its word on which revision it routes by. */
export class Heartbeat {
  /** Acknowledges the table as it is now. It never rejects. */
  readonly beat = coalesce(() => this.#renew());
  readonly #context: HeartbeatContext;
  readonly #url: string;
  readonly #traffic: CountTraffic;
  readonly #fence: Fence;
  #failing = false;
  #left = false;

  constructor(context: HeartbeatContext, url: string, traffic: CountTraffic, fence: Fence) {
    this.#fence = fence;
    this.#context = context;
    this.#url = url;
    this.#traffic = traffic;
  }

  /** Beats until the gateway halts, and then says that it has left. */
  async run(): Promise<void> {
    const { api, cluster, id: gateway, halt, log } = this.#context;
    while (!halt.aborted) await Promise.all([this.beat(), pause(timing.heartbeatMs, halt)]);
    this.#left = true;
    // A beat that arrived after the leaving would register the gateway again.
    await this.beat();
    try {
      await api.leaveGateway({ params: { cluster, gateway }, deadlineMs: DEADLINE_MS });
    } catch (error) {
      log.warn(
        { reason: messageOf(error) },
        'No coordinator heard of this stop, so it will be reported as a loss.',
      );
    }
  }

  async #renew(): Promise<void> {
    const { api, cluster, id: gateway, mirror, log } = this.#context;
    if (this.#left) return;
    try {
      const body = { url: this.#url, watch: mirror.health, traffic: await this.#traffic() };
      const sentAt = sharedNow();
      const params = { cluster, gateway };
      this.#fence.noteRenewal(
        sentAt,
        await api.renewGateway({ params, body, deadlineMs: DEADLINE_MS }),
      );
      if (this.#failing) log.info('The lease is renewed again.');
      this.#failing = false;
    } catch (error) {
      if (!this.#failing) log.warn({ reason: messageOf(error) }, 'The lease cannot be renewed.');
      this.#failing = true;
    }
  }
}
