import { z } from 'zod';
import { EngineError } from '../../engine.ts';
import { script } from './script.ts';
import type { RunOptions, Server } from './server.ts';

export type ScriptCall<Input, Output> = (
  server: Server,
  input: Input,
  signal: AbortSignal,
) => Promise<Output>;

/** A script that follows graphs.groovy, and whose answer is `judged`. */
export function scriptCall<Input, Output>(
  files: string[],
  output: z.ZodType<Output>,
  {
    deadlineMs,
    ...fixed
  }: Pick<RunOptions, 'writes' | 'pooled'> & {
    deadlineMs?: number | ((input: Input) => number);
  } = {},
): ScriptCall<Input, Output> {
  const text = script('client/graphs', ...files);
  const outcome = z.union([
    z.object({ failure: z.enum(['refused', 'unavailable']), words: z.string() }),
    z.object({ value: output }),
  ]);
  return async (server, input, signal) => {
    const options = {
      ...fixed,
      deadlineMs: typeof deadlineMs === 'function' ? deadlineMs(input) : deadlineMs,
    };
    const answer = await server.run(text, input, outcome, { ...options, signal });
    if ('failure' in answer) throw new EngineError(answer.failure, answer.words);
    return answer.value;
  };
}
