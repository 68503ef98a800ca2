import { setMaxListeners } from 'node:events';
import { createApi } from '../client/api.ts';
import { EngineError } from '../engines/engine.ts';
import type { Admin, ServerInfo, ServerSettings } from '../engines/engine.ts';
import { repeat } from '../runtime/repeat.ts';
import { startAgent } from './agent.ts';
import type { Agent, AgentOptions } from './agent.ts';
import type { Roster } from './roster.ts';

const LOOKUP_MS = 2000;

export interface GroupOptions extends Pick<
  AgentOptions,
  'coordinators' | 'token' | 'cluster' | 'engine' | 'log' | 'agentUrl' | 'restartCommand'
> {
  roster: Roster;
  /** Which of the roster's servers get an agent here; or the one that does, whether it is in DNS or not. */
  duty: ((server: ServerSettings) => boolean) | ServerSettings;
  adminOf(settings: ServerSettings): Admin;
}

export interface AgentGroup {
  agents(): Agent[];
  unready(): string | undefined;
  stopped: Promise<void>;
}

interface Member {
  agent: Agent;
  ending: AbortController;
}

/**
 * An address that has left DNS is trusted only while the process that was seen there runs: whatever
 * answers after that may be another cluster's server.
 */
function whileOurs(admin: Admin, listed: () => boolean): Admin['describe'] {
  let last: ServerInfo | undefined;
  return async (signal) => {
    const info = await admin.describe(signal);
    if (listed() || last?.bootId === info.bootId) return (last = info);
    throw new EngineError(
      'refused',
      'Its address has left DNS, and another process answers there.',
    );
  };
}

/** Runs an agent for each server of a roster as they come and go, until `signal` aborts. */
export function startGroup(options: GroupOptions, signal: AbortSignal): AgentGroup {
  const { roster, duty, cluster, token, log } = options;
  const api = createApi({ urls: options.coordinators, token, actor: 'agent' });
  const members = new Map<string, Member>();
  let looked = false;

  const wanted = (): readonly ServerSettings[] =>
    typeof duty === 'function' ? roster.servers.filter(duty) : [duty];
  const isWanted = (id: string): boolean => wanted().some((server) => server.id === id);

  function open(server: ServerSettings): void {
    const { id, url, gremlinUrl, dnsName } = server;
    const ending = new AbortController();
    setMaxListeners(0, ending.signal);
    const admin = options.adminOf(roster.follow(server));
    const describe = whileOurs(admin, () => isWanted(id));
    const own = { id, url, gremlinUrl, dnsName, admin, describe, log: log.child({ replica: id }) };
    members.set(id, { agent: startAgent({ ...options, ...own }, ending.signal), ending });
  }

  async function close({ agent, ending }: Member): Promise<void> {
    ending.abort();
    await agent.stopped;
    members.delete(agent.id);
  }

  async function review(): Promise<void> {
    const answered = await roster.refresh(signal);
    looked = true;
    if (signal.aborted) return;
    for (const server of wanted()) if (!members.has(server.id)) open(server);
    // A server leaves DNS when it is unready or about to be drained, so one that serves keeps its agent.
    const done = [...members.values()].filter(
      ({ agent }) => !isWanted(agent.id) && !agent.needed(),
    );
    await Promise.all(done.map(close));
    for (const dnsName of answered) {
      const replicas = roster.servers.filter((one) => one.dnsName === dnsName).map(({ id }) => id);
      if (replicas.length)
        await api.reportLookup({
          params: { cluster },
          body: { dnsName, replicas },
          signal,
          deadlineMs: LOOKUP_MS,
        });
    }
  }

  const agents = (): Agent[] => [...members.values()].map(({ agent }) => agent);
  return {
    agents,
    unready() {
      if (!looked) return 'The servers have not been looked up yet.';
      if (!members.size) return roster.trouble ?? 'No server has been found.';
      // One server that is down is that replica's trouble, and not this process's.
      const troubles = agents().map((agent) => agent.unready());
      return troubles.includes(undefined) ? undefined : troubles[0];
    },
    stopped: repeat('reporting the lookup', LOOKUP_MS, review, log, signal).then(async () => {
      await Promise.all([...members.values()].map(close));
    }),
  };
}
