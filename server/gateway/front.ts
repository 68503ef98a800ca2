import { setMaxListeners } from 'node:events';
import type { Server } from 'node:http';
import type { Registry } from 'prom-client';
import { createApi } from '../client/api.ts';
import type { Api } from '../client/api.ts';
import type { Change } from '../contract/event.ts';
import type { Traffic } from '../contract/traffic.ts';
import type { Protocol } from '../engines/protocol.ts';
import { createListener, listen } from '../runtime/listen.ts';
import type { ListenSettings } from '../runtime/listen.ts';
import type { Log } from '../runtime/log.ts';
import { bounds } from './bounds.ts';
import { Changes } from './changes/http.ts';
import { Tasks } from './changes/tasks.ts';
import type { FollowedTasks } from './changes/tasks.ts';
import type { Context } from './context.ts';
import { Drain } from './drain.ts';
import type { StopSettings } from './drain.ts';
import { Forwarder } from './http/forwarder.ts';
import { createHandler } from './http/handler.ts';
import { Meter } from './metrics/meter.ts';
import { registerFrontMetrics } from './metrics/metrics.ts';
import { trafficOf } from './metrics/traffic.ts';
import { OpenRequests } from './queries/open-requests.ts';
import type { RequestBooks } from './queries/reporter.ts';
import { Admission } from './routing/admission.ts';
import { Holds } from './routing/holds.ts';
import { Router } from './routing/router.ts';
import { SocketOrPlainMessage, Sockets } from './sockets/sockets.ts';
import type { Table } from './table/fence.ts';

/** Longer than common clients keep an idle connection, so that they close it and lose no request. */
const KEEP_ALIVE_MS = 305_000;

/** Plain data, so that it can be sent to a worker. */
export interface FrontSettings extends ListenSettings, StopSettings {
  id: string;
  cluster: string;
  coordinators: readonly string[];
  /** For the coordinators alone: it is never sent to a replica. */
  token?: string | undefined;
  /** With more than one, each is this command run again, which must then call `startWorker`. */
  workers: number;
  holdMs: number;
  sendTimeoutMs: number;
}

export interface FrontParts {
  protocol: Protocol;
  mirror: Table;
  metrics: Registry;
  log: Log;
  stopping: AbortSignal;
  /** Those of all the gateway's workers, if it has several. */
  allTasks?: FollowedTasks;
}

export function apiOf({ coordinators: urls, token, id }: FrontSettings): Api {
  return createApi({ urls, token, actor: `gateway ${id}` });
}

/** The side of a gateway that clients see: its port, and all that serves their requests. */
export class Front {
  readonly tasks: Tasks;
  readonly requests: OpenRequests;
  readonly #settings: FrontSettings;
  readonly #context: Context;
  readonly #halting = new AbortController();
  readonly #drain: Drain;
  readonly #changes: Changes;
  readonly #sockets: Sockets | undefined;
  readonly #server: Server;

  constructor(settings: FrontSettings, parts: FrontParts) {
    const { id, cluster, allowedHosts, sendTimeoutMs } = settings;
    const { protocol, mirror, log } = parts;
    const halt = this.#halting.signal;
    setMaxListeners(0, halt);
    this.#settings = settings;
    this.#drain = new Drain(settings, parts.stopping);
    const { lastCall } = this.#drain;
    const holds = new Holds(settings.holdMs, lastCall);
    const requests = (this.requests = new OpenRequests(mirror, holds, settings.workers, halt));
    const shared = {
      ...{ id, cluster, protocol, mirror, log, halt, sendTimeoutMs, holds, requests },
      api: apiOf(settings),
      router: new Router(mirror, protocol.ping, log),
      meter: new Meter(),
    };
    const context = (this.#context = { ...shared, admission: new Admission(shared) });
    const forwarder = new Forwarder(context);
    this.tasks = new Tasks(context);
    const changes = (this.#changes = new Changes(context, forwarder, this.tasks));
    const socketCount = (): number => this.#sockets?.count ?? 0;
    const measure = registerFrontMetrics(parts.metrics, context, this.tasks, socketCount);
    const tasks = parts.allTasks ?? this.tasks;
    const handle = this.#drain.around(
      createHandler(context, { forwarder, changes, tasks, measure, allowedHosts }),
    );
    const { socket } = protocol;
    const sockets = (this.#sockets =
      socket && new Sockets({ context, socket, measure, lastCall }, allowedHosts));

    const server = (this.#server = createListener(
      settings,
      {
        keepAliveTimeout: KEEP_ALIVE_MS,
        IncomingMessage: SocketOrPlainMessage,
        // A large body is not read while its request is held.
        requestTimeout: Math.max(sendTimeoutMs, 2 * settings.holdMs),
        connectionsCheckingInterval: 1000,
      },
      handle,
    ));
    this.#drain.watch(server);
    if (sockets) server.on('upgrade', (request, tcp, head) => sockets.accept(request, tcp, head));
    // Under `maxConnections`, full workers would hand a connection back and forth without end.
    server.on('connection', (tcp) =>
      server.getConnections((_, count) => count > bounds.connections && tcp.destroy()),
    );
  }

  listen(): Promise<string> {
    return listen(this.#server, this.#settings);
  }

  /** Hears that the table has changed. Without `changes`, anything in it may have. */
  follow(changes?: readonly Change[]): void {
    if (!changes || changes.some(({ kind }) => kind === 'replica')) this.#context.router.review();
  }

  traffic(): Traffic {
    return trafficOf(this.#context, this.#sockets?.count ?? 0);
  }

  readonly books: RequestBooks = {
    list: () => Promise.resolve([this.requests.list()]),
    takeEnded: () => Promise.resolve([this.requests.takeEnded()]),
    stop: (order) => Promise.resolve([this.requests.stop(order)]),
  };

  /** Returns after the stop, when every request has ended. */
  async run(): Promise<void> {
    await this.#drain.run(this.#server, this.#sockets);
    this.#halting.abort();
    this.#context.router.destroy();
    await Promise.all([this.#sockets?.stop(), this.#changes.stopped(), this.tasks.stopped()]);
  }
}
