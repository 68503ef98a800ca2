import { createReadStream } from 'node:fs';
import { open, rename } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import type { Mirror, MirrorOptions } from '../../client/mirror.ts';
import { entities, kind } from '../../contract/event.ts';
import type { Change } from '../../contract/event.ts';
import { position } from '../../contract/replica.ts';
import { clusterOf } from '../../contract/state/state.ts';
import { Bell } from '../../runtime/bell.ts';
import { codeOf, messageOf } from '../../runtime/errors.ts';
import type { Log } from '../../runtime/log.ts';
import { pause } from '../../runtime/pause.ts';

export type SavedTable = NonNullable<MirrorOptions['saved']>;

const FORMAT = 'graphwarden-gateway-table-1';
const LINES_PER_WRITE = 500;
const LEAST_GAP_MS = 200;
/** A large table is saved less often, so that saving takes at most a tenth of the time. */
const GAP_PER_SAVING = 9;
const AFTER_FAILURE_MS = 5000;

const heading = z.object({ format: z.literal(FORMAT), position, lines: z.int() });
const line = z.object({ kind, value: z.unknown() });

/** Routing reads a graph's schema, but not a stale replica's, and not the spec, which may hold secrets. */
function lineOf({ kind, value }: Change): string {
  const blank = { graph: { spec: {} }, binding: { schema: null } };
  const kept = kind === 'graph' || kind === 'binding' ? { ...value, ...blank[kind] } : value;
  return `${JSON.stringify({ kind, value: kept })}\n`;
}

/** Writes a heading and a line for each entity. A reader finds the old file or the new, never a mix. */
export async function writeTable(file: string, { position, changes }: SavedTable): Promise<void> {
  const draft = `${file}.draft`;
  const handle = await open(draft, 'w', 0o600);
  try {
    await handle.appendFile(
      `${JSON.stringify({ format: FORMAT, position, lines: changes.length })}\n`,
    );
    for (let at = 0; at < changes.length; at += LINES_PER_WRITE) {
      await handle.appendFile(
        changes
          .slice(at, at + LINES_PER_WRITE)
          .map(lineOf)
          .join(''),
      );
    }
    await handle.sync();
  } finally {
    await handle.close();
  }
  await rename(draft, file);
}

async function parseTable(file: string, cluster: string): Promise<SavedTable> {
  const input = createReadStream(file);
  let head: z.infer<typeof heading> | undefined;
  const changes: Change[] = [];
  try {
    for await (const text of createInterface({ input })) {
      if (!head) {
        head = heading.parse(JSON.parse(text));
        continue;
      }
      const { kind, value } = line.parse(JSON.parse(text));
      const change = { kind, value: entities[kind].parse(value), deleted: false } as Change;
      if (clusterOf(change) !== cluster)
        throw new Error(`it is of the cluster ${clusterOf(change)}`);
      changes.push(change);
    }
  } finally {
    input.destroy();
  }
  if (head?.lines !== changes.length || changes[0]?.kind !== 'cluster')
    throw new Error('it is incomplete');
  return { position: head.position, changes };
}

/** Undefined when there is no table that can be trusted. */
export async function readTable(
  file: string,
  cluster: string,
  log: Log,
): Promise<SavedTable | undefined> {
  try {
    return await parseTable(file, cluster);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    const reason = error instanceof z.ZodError ? 'it is not a routing table' : messageOf(error);
    log.warn(
      { file, reason },
      'The saved table is ignored. The gateway needs a coordinator to start serving.',
    );
    return undefined;
  }
}

/** Keeps the file close behind the mirror. */
export class TableSaver {
  failures = 0;
  readonly #changed = new Bell();
  #dirty = false;

  touch(): void {
    this.#dirty = true;
    this.#changed.ring();
  }

  /** Saves once more after `signal` aborts. */
  async run(file: string, mirror: Mirror, log: Log, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if (this.#dirty) await pause(await this.#save(file, mirror, log), signal);
      else await this.#changed.wait(60_000, signal);
    }
    if (this.#dirty) await this.#save(file, mirror, log);
  }

  /** Says how long to rest. */
  async #save(file: string, mirror: Mirror, log: Log): Promise<number> {
    const { position } = mirror.health;
    this.#dirty = false;
    if (!position || !mirror.state.cluster) return 0;
    const began = performance.now();
    try {
      await writeTable(file, { position, changes: [...mirror.state.snapshot()] });
      return Math.max(LEAST_GAP_MS, (performance.now() - began) * GAP_PER_SAVING);
    } catch (error) {
      this.failures++;
      this.#dirty = true;
      const reason = messageOf(error);
      log.error({ file, reason }, 'The table cannot be saved. A restart would need a coordinator.');
      return AFTER_FAILURE_MS;
    }
  }
}
