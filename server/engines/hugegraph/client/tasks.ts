import { z } from 'zod';
import type { GraphName } from '../../../contract/names.ts';
import { EngineError } from '../../engine.ts';
import { holdsWithin } from './poll.ts';
import { graphRoute } from './server.ts';
import type { Server } from './server.ts';

const scheduled = z.object({ task_id: z.number().positive() });
const task = z.object({ task_status: z.string(), task_result: z.unknown().optional() });

/** Follows the task that a write's `answer` names, if any. False when it is still running after `ms`. */
export async function taskFinishes(
  server: Server,
  graph: GraphName,
  answer: unknown,
  ms: number,
  signal: AbortSignal,
): Promise<boolean> {
  const id = scheduled.safeParse(answer).data?.task_id;
  if (id === undefined) return true;
  return holdsWithin(ms, signal, async () => {
    const { task_status: status, task_result } = await server.get(
      `${graphRoute(graph)}/tasks/${id}`,
      task,
      signal,
    );
    if (status === 'failed' || status === 'cancelled') {
      throw new EngineError('refused', `Task ${id} ended as ${status}: ${String(task_result)}`);
    }
    return status === 'success';
  });
}
