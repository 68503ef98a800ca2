// A process of real agents beside stand-in servers. Its parent starts and stops them by message.
import { setMaxListeners } from 'node:events';
import { numbered } from '../../e2e/support/stand-in-fleet.ts';
import { startAgent } from '../../server/agent/agent.ts';
import { createLog } from '../../server/runtime/log.ts';
import { standInServer } from './stand-in-server.ts';

export type Order = { verb: 'start' | 'stop'; id: string };

const [coordinator, graphs] = process.argv.slice(2);
const storage = new Set(numbered('graph', Number(graphs)));
const stops = new Map<string, () => Promise<void>>();

function start(id: string) {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const { stopped } = startAgent(
    {
      coordinators: [coordinator],
      cluster: 'local',
      engine: 'builtin',
      id,
      url: `http://${id}.invalid`,
      gremlinUrl: null,
      admin: standInServer(storage),
      log: createLog(id).child({}, { level: 'error' }),
    },
    stop.signal,
  );
  stops.set(id, () => (stop.abort(), stopped));
}

process.on('disconnect', () => process.exit());
process.on('message', async ({ verb, id }: Order) => {
  if (verb === 'start') start(id);
  else await stops.get(id)!();
  process.send!('done');
});
process.send!('listening');
