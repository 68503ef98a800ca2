import type { IncomingHttpHeaders } from 'node:http';
import type { Replica } from '../../contract/replica.ts';
import type { Need } from '../../engines/protocol.ts';
import type { GremlinRequest } from '../../gremlin/request.ts';
import { headersForServer } from '../../runtime/proxy-headers.ts';
import { bounds } from '../bounds.ts';
import type { Context } from '../context.ts';
import type { Upstream } from '../upstream/upstream.ts';
import type { Credentials } from './credentials.ts';
import { Link } from './link.ts';
import type { PendingRequest } from './pending-request.ts';
import { signIn } from './sign-in.ts';

/** A new link costs a handshake and a password check, so it is made only to get round this many requests. */
const NEW_LINK_COST = 2.5;
/** A session stays where it begins, so it counts for more than that. */
const SESSION_COST = 4;
const LAST_RESORT = 1e6;

interface Entry {
  link: Link;
  mime: string | undefined;
  /** Undefined once the link is ready. */
  opening: Promise<string | undefined> | undefined;
  waiting: number;
}

function handshakeHeaders(given: IncomingHttpHeaders): Record<string, string> {
  const flat = headersForServer(given);
  const headers: Record<string, string> = {};
  for (let at = 0; at < flat.length; at += 2) {
    const [name = '', value = ''] = flat.slice(at, at + 2);
    if (!name.startsWith('sec-websocket-')) headers[name] = value;
  }
  return headers;
}

/** One client's links: at most one for each replica and format, as a server answers in the last that it read. */
export class Links {
  readonly #context: Context;
  readonly #path: string;
  readonly #headers: Record<string, string>;
  readonly #credentials: Credentials;
  readonly #entries = new Set<Entry>();
  /** Links that serve one request, or the session that it began. */
  readonly #lone = new Set<Link>();
  #paused = false;

  constructor(
    context: Context,
    path: string,
    headers: IncomingHttpHeaders,
    credentials: Credentials,
  ) {
    this.#context = context;
    this.#path = path;
    this.#headers = handshakeHeaders(headers);
    this.#credentials = credentials;
  }

  /** Where a request goes. `waitedFor` wins while it may take the request at all. */
  pick(
    { request, open }: PendingRequest,
    need: Need,
    avoid: ReadonlySet<string>,
    waitedFor: Upstream | undefined,
  ): Upstream | undefined {
    const { format, session } = request;
    const entries = [...this.#entries].filter(({ link }) => link.closed === undefined);
    const untried = entries.length > 0 && entries.every(({ opening }) => opening !== undefined);
    const full = entries.length >= bounds.linksPerSocket || !this.#credentials.replayable;
    return this.#context.router.pick(need, avoid, (address, replica) => {
      const noSeat = this.#context.requests.seats.surcharge(open, replica);
      if (noSeat) return noSeat;
      if (address === waitedFor?.address && session === undefined) return -LAST_RESORT;
      const entry = entries.find(
        ({ link, mime }) => link.upstream.address === address && mime === format.mime,
      );
      if (!entry && (full || untried)) return LAST_RESORT;
      if (session !== undefined)
        return SESSION_COST * this.#context.router.sessions(address) + (entry ? 0 : NEW_LINK_COST);
      return entry?.waiting ?? NEW_LINK_COST;
    });
  }

  /** The link to a replica, if it can take a request at once. */
  ready(upstream: Upstream, request: GremlinRequest): Link | undefined {
    const entry = this.#find(upstream, request);
    return entry?.opening ? undefined : entry?.link;
  }

  /** Opens a link, or waits for whoever is opening it. It ends as `signIn` does. */
  async open(upstream: Upstream, request: GremlinRequest): Promise<string | undefined> {
    const entry = this.#find(upstream, request) ?? this.#add(upstream, request);
    entry.waiting++;
    try {
      return await entry.opening;
    } finally {
      entry.waiting--;
    }
  }

  /** A new link on which nobody has signed in. It must be released. */
  lone(upstream: Upstream): Link {
    const link = new Link(upstream, this.#path, this.#headers);
    this.#lone.add(link);
    void link.connected.then(() => link.setPaused(this.#paused));
    return link;
  }

  /** Closes a lone link that no session needs. */
  release(link: Link): void {
    if (link.idle && this.#lone.delete(link)) link.close('it was idle');
  }

  setPaused(paused: boolean): void {
    this.#paused = paused;
    for (const link of this.#lone) link.setPaused(paused);
    for (const { link, opening } of this.#entries) if (!opening) link.setPaused(paused);
  }

  /** Watches the links' health, and closes those that are of no more use. */
  tick(now: number): void {
    const { replicas } = this.#context.mirror.state;
    const watch = (link: Link): Replica | undefined => {
      const named = replicas.get(link.upstream.replica);
      const replica = named?.gremlinUrl === link.upstream.address ? named : undefined;
      link.tick(now, !replica || replica.presence === 'silent' || replica.presence === 'down');
      return replica;
    };
    for (const link of this.#lone) {
      watch(link);
      if (link.closed !== undefined) this.#lone.delete(link);
    }
    for (const entry of this.#entries) {
      const { link, opening } = entry;
      const replica = watch(link);
      const unwanted = !replica || replica.draining || replica.presence === 'down';
      const unused = now - link.usedAt > bounds.idleLinkMs && this.#credentials.replayable;
      if (link.idle && !opening && (unwanted || unused || !link.upstream.reachable)) {
        link.close('it was idle');
      }
      if (link.closed !== undefined) this.#entries.delete(entry);
    }
  }

  abandon(reason: string): void {
    for (const { link, opening } of this.#entries) link[opening ? 'close' : 'abandon'](reason);
    for (const link of this.#lone) link.abandon(reason);
  }

  close(reason: string): void {
    for (const { link } of this.#entries) link.close(reason);
    for (const link of this.#lone) link.close(reason);
    this.#entries.clear();
  }

  #find(upstream: Upstream, { format }: GremlinRequest): Entry | undefined {
    for (const entry of this.#entries) {
      const { link, mime } = entry;
      if (link.closed !== undefined) this.#entries.delete(entry);
      else if (link.upstream === upstream && mime === format.mime) return entry;
    }
    return undefined;
  }

  #add(upstream: Upstream, request: GremlinRequest): Entry {
    if (this.#entries.size >= bounds.linksPerSocket) {
      const spare = [...this.#entries].find(({ link, opening }) => link.idle && !opening);
      spare?.link.close('it was idle');
    }
    const link = new Link(upstream, this.#path, this.#headers);
    const entry: Entry = { link, mime: request.format.mime, opening: undefined, waiting: 0 };
    const open = async (): Promise<string | undefined> => {
      let failure: string | undefined = 'it was not signed in';
      try {
        return (failure = await signIn(link, request, this.#credentials));
      } finally {
        entry.opening = undefined;
        if (failure === undefined) link.setPaused(this.#paused);
        else link.close(failure);
      }
    };
    entry.opening = open();
    this.#entries.add(entry);
    return entry;
  }
}
