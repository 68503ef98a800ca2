import type { IndexedCluster, IndexReaders } from '../../roles.ts';
import { Servers } from '../client/servers.ts';
import { janusgraphFollow } from '../log/follow.ts';
import { turnLogOn } from '../log/turn-on.ts';
import { janusgraphSource } from './source.ts';
import { indexWritesReader } from './writes.ts';

export function indexReaders(
  { sql, cluster, credentials }: IndexedCluster,
  signal: AbortSignal,
): IndexReaders {
  const servers = new Servers(sql, cluster, credentials);
  return {
    source: janusgraphSource(servers),
    follow: janusgraphFollow(servers, signal),
    readWrites: indexWritesReader(servers),
    turnLogOn: (graph, within) => turnLogOn(servers, graph, within),
    close: () => servers.close(),
  };
}
