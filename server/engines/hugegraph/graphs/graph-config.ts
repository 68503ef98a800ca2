import type { GraphConfig } from '../../../contract/schema/spec.ts';

const CREATE_DEFAULTS = {
  backend: 'hstore',
  serializer: 'binary',
  'task.scheduler_type': 'distributed',
} as const;

/**
 * Each server caches vertices and edges by itself and hears of no other's writes, so the caches are off
 * unless asked for. A server keeps the first capacity that it saw for a name but takes each new expiry,
 * which is what drains a cache left by an earlier graph.
 */
function cacheDefaults(element: 'vertex' | 'edge', config: object): GraphConfig {
  const [capacity, expire] = [`${element}.cache_capacity`, `${element}.cache_expire`];
  return capacity in config ? {} : { [capacity]: '0', [expire]: '1' };
}

/** The body of a create or a clone: `config`, with what a cluster of several servers needs added. */
export function withCreateDefaults<Value>(
  name: string,
  config: Record<string, Value>,
): Record<string, Value | GraphConfig[string]> {
  return {
    ...CREATE_DEFAULTS,
    store: name,
    // One graph without a nickname makes every later create in its graph space fail.
    nickname: name,
    // A server opens graphs at its start, before Gremlin Server listens, and then never binds them. It
    // skips those with this setting, which has no other effect in 1.7.0, so they can be bound later.
    'alias.graph.id': name,
    ...cacheDefaults('vertex', config),
    ...cacheDefaults('edge', config),
    ...config,
  };
}
