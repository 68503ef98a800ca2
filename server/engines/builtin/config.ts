import type { GraphConfig } from '../../contract/schema/spec.ts';
import { EngineError } from '../engine.ts';

/**
 * What HugeGraph's clients send with a create. These choose and tune HugeGraph's own storage, so they
 * are taken and have no effect. A setting that would change what a graph does is not among them.
 */
const ACCEPTED = new Set([
  'backend',
  'serializer',
  'store',
  'nickname',
  'description',
  'graphspace',
  'gremlin.graph',
  'pd.peers',
  'rocksdb.data_path',
  'rocksdb.wal_path',
  'search.text_analyzer',
  'search.text_analyzer_mode',
  'task.scheduler_type',
  'task.schedule_period',
  'task.retry',
  'task.wait_timeout',
  'schema.cache_capacity',
  ...['vertex', 'edge'].flatMap((kind) =>
    ['type', 'capacity', 'expire'].map((setting) => `${kind}.cache_${setting}`),
  ),
]);

export function checkConfig(config: GraphConfig): void {
  const unknown = Object.keys(config).filter((name) => !ACCEPTED.has(name));
  if (unknown.length > 0) {
    const fields = unknown.map((name) => `config.${name}`).join(', ');
    throw new EngineError('refused', `${fields}: the built-in server has no such setting`);
  }
}
