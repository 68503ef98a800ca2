import { z } from 'zod';
import type { GraphSize } from '../../../contract/graph.ts';
import type { GraphName } from '../../../contract/names.ts';
import type { IndexWork } from '../../../contract/operation.ts';
import { withDeadline } from '../../../runtime/pause.ts';
import type { IndexAdmin, Piece } from '../../engine.ts';
import { ErrorAnswer, isAbsent, succeeds } from '../client/failures.ts';
import { graphRoute } from '../client/server.ts';
import type { Server } from '../client/server.ts';
import { SCRIPTS } from '../scripts/scripts.ts';
import { schemaRoute } from './native-schema.ts';
import { removeElement } from './write-schema.ts';
import { ENDED_TASKS } from '../words.ts';

/** Every server has learned of the index. This is for the writes that were under way by then. */
const WRITES_END_MS = 5000;
const COUNT_MS = 4000;
/** For a task that deletes an index's entries or a label's elements. */
export const DELETION_WAIT_MS = 3_600_000;

const indexLabel = z.object({ id: z.number(), status: z.string(), index_type: z.string() });
const task = z.object({
  id: z.number(),
  task_name: z.string(),
  task_type: z.string(),
  task_status: z.string(),
  task_result: z.unknown().optional(),
});
type Task = z.infer<typeof task>;

export async function measure(
  server: Server,
  graph: GraphName,
  signal: AbortSignal,
): Promise<GraphSize> {
  const count = (elements: string): Promise<number | null> =>
    withDeadline(COUNT_MS, signal, (within) =>
      server.gremlin.run(SCRIPTS.count, { graph, bindings: { elements } }, within),
    ).then(Number, () => null);
  const [vertices, edges] = await Promise.all([count('vertices'), count('edges')]);
  return { vertices, edges };
}

/** Fills by HugeGraph's own task, which says nothing of its progress, and begins again if its server dies. */
export function indexAdmin(master: Server): IndexAdmin {
  function orNothing<T>(read: Promise<T>): Promise<T | undefined> {
    return read.catch((error: unknown) => {
      if (isAbsent(error)) return undefined;
      throw error;
    });
  }
  const readIndex = (
    graph: GraphName,
    name: string,
    signal: AbortSignal,
  ): Promise<z.infer<typeof indexLabel> | undefined> =>
    orNothing(master.get(schemaRoute(graph, 'indexlabels', name), indexLabel, signal));
  const setStatus = (
    graph: GraphName,
    name: string,
    status: string,
    signal: AbortSignal,
  ): Promise<unknown> =>
    master.gremlin.run(SCRIPTS.setIndexStatus, { graph, bindings: { name, status } }, signal);

  /** A task is named for its element's type, id and name. */
  async function taskOn(
    graph: GraphName,
    name: string,
    signal: AbortSignal,
  ): Promise<Task | undefined> {
    for (const status of [
      'new',
      'scheduling',
      'scheduled',
      'queued',
      'restoring',
      'running',
      'cancelling',
    ]) {
      const path = `${graphRoute(graph)}/tasks?status=${status}&limit=500`;
      const { tasks } = await master.get(path, z.object({ tasks: z.array(task) }), signal);
      const found = tasks.find(
        (one) => one.task_type === 'rebuild_index' && one.task_name.endsWith(`:${name}`),
      );
      if (found) return found;
    }
    return undefined;
  }

  /** The cursor is the task's id. */
  async function fill(
    graph: GraphName,
    { name, cursor, again }: IndexWork,
    signal: AbortSignal,
  ): Promise<Piece> {
    const last =
      cursor === null
        ? undefined
        : await orNothing(master.get(`${graphRoute(graph)}/tasks/${cursor}`, task, signal));
    if (last && !ENDED_TASKS.has(last.task_status)) return { state: 'going' };
    if (last?.task_status === 'success') return { state: 'done' };
    const why = String(last?.task_result);
    if (why.includes('Unique constraint'))
      return {
        state: 'refused',
        why: `Two elements have the same values, or one was written during the build: ${why}`,
      };

    const running = await taskOn(graph, name, signal);
    if (running) return { state: 'going', cursor: String(running.id) };
    const index = await readIndex(graph, name, signal);
    if (!index) return { state: 'refused', why: 'The graph no longer has the index.' };
    const unique = index.index_type === 'UNIQUE';
    if (unique && again)
      return {
        state: 'refused',
        why: 'A unique index cannot be filled in place. Drop it, and add it again.',
      };
    // With any other status the task first empties the index, under the servers that still use it. A unique one must
    // be emptied, or its elements would conflict with their own entries.
    await setStatus(graph, name, unique ? 'INVALID' : 'CREATING', signal);
    const route = `${graphRoute(graph)}/jobs/rebuild/indexlabels/${encodeURIComponent(name)}`;
    const { task_id } = z
      .object({ task_id: z.number() })
      .parse(await master.write('PUT', route, undefined, signal));
    return {
      state: 'going',
      cursor: String(task_id),
      ...(last && { heldUp: `Its task ended as ${last.task_status}, and is run again.` }),
    };
  }

  return {
    work: {
      registering(_, { cursor }) {
        const since = cursor ?? String(Date.now());
        return Promise.resolve(
          Date.now() - Number(since) < WRITES_END_MS
            ? { state: 'going', cursor: since }
            : { state: 'done' },
        );
      },
      filling: fill,
      async stopping(graph, { name }, signal) {
        const running = await taskOn(graph, name, signal);
        if (!running) return { state: 'done' };
        // It may just have ended, and the distributed scheduler answers 400 although it cancels.
        if (running.task_status !== 'cancelling')
          await succeeds(
            master.write(
              'PUT',
              `${graphRoute(graph)}/tasks/${running.id}?action=cancel`,
              undefined,
              signal,
            ),
            (error) => error instanceof ErrorAnswer && error.status === 400,
          );
        return { state: 'going' };
      },
      // The task that removes an index deletes its entries too.
      emptying: () => Promise.resolve({ state: 'done' }),
    },
    async switch(graph, { name, step }, signal) {
      if (step === 'removing')
        return removeElement(
          master,
          graph,
          { kind: 'indexlabels', name, waitMs: DELETION_WAIT_MS },
          signal,
        );
      await setStatus(graph, name, step === 'enabling' ? 'CREATED' : 'DELETING', signal);
    },
    async whyStuck(graph, name, signal) {
      const index = await readIndex(graph, name, signal);
      if (!index || index.status === 'CREATED' || (await taskOn(graph, name, signal)))
        return undefined;
      return `It is ${index.status}, and no task builds it.`;
    },
  };
}
