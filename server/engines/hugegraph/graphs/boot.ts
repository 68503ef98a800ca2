import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { withDeadline } from '../../../runtime/pause.ts';
import { EngineError } from '../../engine.ts';
import { spacesOf } from './inventory.ts';
import type { Server } from '../client/server.ts';

const PROBE_MS = 5000;
export const TESTED_VERSIONS = ['1.7.0'];

/** One run of a server's process. */
interface Boot {
  id: string;
  version: string;
}

interface Uptime {
  uptimeMs: number;
  /** When it was asked and when it answered, on our monotonic clock. */
  askedAt: number;
  answeredAt: number;
}

/** The second test catches a restart after which the server has run longer than it had before. */
export function restartedBetween(last: Uptime, now: Uptime): boolean {
  return now.uptimeMs < last.uptimeMs || now.askedAt - now.uptimeMs > last.answeredAt;
}

/** Gives a probe that costs one call while the process stays the same, and checks each new one. */
export function bootProbe(server: Server): (signal: AbortSignal) => Promise<Boot> {
  let last: { boot: Boot; reading: Uptime } | undefined;
  return async (signal) => {
    // Probes may overlap and end in any order, so each compares with one that ended before it began.
    const before = last;
    // Older versions and other programs fail the probe in ways that say less than their version does.
    const version = before?.boot.version ?? (await supportedVersion(server, signal));
    const reading = await read(server, signal);
    if (before && !restartedBetween(before.reading, reading)) {
      if (last === before) last = { boot: before.boot, reading };
      return before.boot;
    }
    const boot = {
      id: randomUUID(),
      version: before ? await supportedVersion(server, signal) : version,
    };
    await checkUsable(server, signal);
    server.tested = TESTED_VERSIONS.includes(boot.version);
    if (!last || last.boot === before?.boot) last = { boot, reading };
    return last.boot;
  };
}

async function read(server: Server, signal: AbortSignal): Promise<Uptime> {
  const askedAt = performance.now();
  const system = z.object({ basic: z.object({ uptime: z.number() }) });
  const { basic } = await withDeadline(PROBE_MS, signal, (deadline) =>
    server.get('/metrics/system', system, deadline),
  );
  return { uptimeMs: basic.uptime, askedAt, answeredAt: performance.now() };
}

async function supportedVersion(server: Server, signal: AbortSignal): Promise<string> {
  const shape = z.object({ versions: z.object({ core: z.string().max(100) }) });
  const { versions } = await withDeadline(PROBE_MS, signal, (deadline) =>
    server.get('/versions', shape, deadline),
  );
  if (versions.core.localeCompare('1.7', 'en', { numeric: true }) >= 0) return versions.core;
  throw new EngineError(
    'refused',
    `HugeGraph ${versions.core} keeps a created graph on one server only. Upgrade to 1.7.0 or later, with PD.`,
  );
}

async function checkUsable(server: Server, signal: AbortSignal): Promise<void> {
  // With PD there is always the graph space DEFAULT. Without it the list is empty.
  if ((await spacesOf(server, signal)).length === 0) {
    throw new EngineError(
      'refused',
      'This server runs without PD, so a created graph would exist on it alone, and a failed create would ' +
        'clear the backend. Set usePD=true and pd.peers in its rest-server.properties.',
    );
  }
  if (!(await server.gremlin.findPort(signal))) await server.started(signal);
}
