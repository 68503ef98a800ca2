import type { GraphConfig } from '../../../contract/schema/spec.ts';

/** What a graph needs in a cluster of several servers, whoever made it. */
export function addedSettings(name: string): Record<string, string> {
  return {
    // A server opens graphs at its start, before Gremlin Server listens, and then never binds them. It
    // skips those with this setting, so they can be bound later.
    'alias.graph.id': name,
    // Each server caches by itself, and hears of no other's writes.
    'vertex.cache_capacity': '0',
    'edge.cache_capacity': '0',
  };
}

export function asksForCaches(config: GraphConfig = {}): boolean {
  return ['vertex', 'edge'].some((element) => Number(config[`${element}.cache_capacity`]) > 0);
}

/** The body of a create or a clone: `config`, with what a cluster of several servers needs added. */
export function withCreateDefaults<Value>(
  name: string,
  config: Record<string, Value>,
): Record<string, Value | string> {
  return {
    backend: 'hstore',
    serializer: 'binary',
    // This scheduler keeps its tasks in the shared storage.
    'task.scheduler_type': 'distributed',
    store: name,
    // One graph without a nickname makes every later create in its graph space fail.
    nickname: name,
    ...addedSettings(name),
    ...config,
  };
}
