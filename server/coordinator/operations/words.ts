import type { EventType } from '../../contract/event.ts';
import { graphPath } from '../../contract/names.ts';
import { runnerOf } from '../../contract/operation.ts';
import type { Operation, OperationKind } from '../../contract/operation.ts';
import type { Input } from './transition.ts';

export const NOUNS: Record<OperationKind, string> = {
  create: 'create',
  rollback: 'rollback',
  schema: 'schema change',
  index: 'index operation',
  drop: 'drop',
};

export const DOING: Record<OperationKind, string> = {
  create: 'preparing',
  rollback: 'rolling back',
  schema: 'changing the schema of',
  index: 'working on an index of',
  drop: 'deleting',
};

/** What a graph's history says of a step on the way to an operation's outcome, if anything. */
export function storyOf(
  before: Operation,
  after: Operation,
  input: Input,
): [type: EventType, message: string] | undefined {
  const path = graphPath(after);
  const doing = `${DOING[after.kind]} ${path}`;
  const replica = runnerOf(after)?.replica;
  if (!replica || (after.index && input.type !== 'delay')) return undefined;
  if (input.type === 'start') return ['graph.started', `${replica} has begun ${doing}.`];
  if (input.type === 'delay')
    return ['graph.delayed', `${replica} has trouble ${doing}, and will try again: ${input.error}`];
  if (input.type !== 'assign' && input.type !== 'report') return undefined;
  if (after.status.state === 'checking')
    return [
      'graph.assigned',
      `The call through the gateway has ended, and ${replica} is checking ${path}.`,
    ];
  if (before.attempt > 0) return ['graph.assigned', `${replica} takes over ${doing}.`];
  if (after.kind === 'schema')
    return ['graph.schemaChanging', `The schema of ${path} is being changed on ${replica}.`];
  return after.kind === 'create'
    ? ['graph.reserved', `${path} is reserved, and ${replica} is preparing it.`]
    : ['graph.assigned', `${replica} is ${doing}.`];
}
