// A process of real agents beside stand-in servers. Its parent starts and stops them by message.
import { setMaxListeners } from 'node:events';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { numbered } from '../../e2e/support/stand-in-fleet.ts';
import { startAgent } from '../../server/agent/agent.ts';
import { createLog } from '../../server/runtime/log.ts';
import { standInServer } from './stand-in-server.ts';

/** The answer to each is the longest pause of this process since the last, in ms. */
export type Order = { verb: 'start' | 'stop'; id: string } | { verb: 'ask' };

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

const pauses = monitorEventLoopDelay();
pauses.enable();
process.on('disconnect', () => process.exit());
process.on('message', async (order: Order) => {
  if (order.verb === 'start') start(order.id);
  if (order.verb === 'stop') await stops.get(order.id)!();
  process.send!(pauses.max / 1e6);
  pauses.reset();
});
process.send!('listening');
