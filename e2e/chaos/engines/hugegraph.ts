import { kill, password, pid, servers, start, up } from '../../../scripts/engines/hugegraph.mjs';
import { hugegraphAdmin } from '../../../server/engines/hugegraph/admin.ts';
import { withCreateDefaults } from '../../../server/engines/hugegraph/graphs/graph-config.ts';
import {
  asAdmin,
  freshGraph,
  native,
  nativeCreate,
  stockSettings,
} from '../../support/hugegraph.ts';
import { until } from '../../support/until.ts';
import { KEY, SCHEMA } from '../engine.ts';
import type { Dialect, Engine } from '../engine.ts';
import { stockTarget } from '../nemesis.ts';
import type { Rig } from '../rig.ts';
import { restDialect, send } from './rest.ts';

const PATIENCE_MS = 300_000;

/** Two servers can give one automatic id to two vertices, so the server that runs a write draws a UUID. */
const WITH_UUIDS = {
  ...SCHEMA,
  vertices: { item: { ...SCHEMA.vertices.item, id: 'uuid' as const } },
};
const WRITE = `g.addV('item').property(T.id, UUID.randomUUID()).property(added, mine).property('${KEY}', mine).values('${KEY}')`;

function hugegraphDialect(): Dialect {
  const headers = asAdmin();
  const run = (url: string, graph: string, gremlin: string, bindings: object) =>
    send('POST', `${url}/gremlin`, {
      headers,
      body: { gremlin, bindings, aliases: { g: `__g_DEFAULT-${graph}` } },
      saw: ({ result }) => result.data.map(String),
    });
  return {
    ...restDialect({
      headers,
      config: { 'task.scheduler_type': 'distributed' },
      idStrategy: 'CUSTOMIZE_UUID',
      changeMs: 45_000,
    }),
    search: undefined,
    edit: undefined,
    write: (url, graph, mine, added) => run(url, graph, WRITE, { mine, added }),
    echo: (url, graph, mine) => run(url, graph, 'mine', { mine }),
  };
}

/** Starts the launcher's cluster unless it runs, and gives each server's REST and Gremlin address. */
async function startServers(rig: Rig) {
  await up();
  const target = (name: string, restarts: boolean) =>
    stockTarget(
      name,
      () => pid(name),
      restarts ? [() => kill(name), () => start(name)] : undefined,
    );
  rig.targets.push(target('pd', true), target('store', false));
  const addresses: string[][] = [];
  for (const { name, url, gremlinUrl, master } of servers) {
    // A master that was killed does not start again without an operator.
    rig.targets.push({ ...target(name, !master), weight: 2 });
    addresses.push(await rig.links(`the connections to ${name}`, [url, gremlinUrl]));
  }
  return addresses;
}

async function read(server: number, path: string) {
  const { status, body } = await native(server, 'GET', path);
  if (status !== 200) throw new Error(`${servers[server].name} answered ${path} with ${status}.`);
  return body;
}

const storedGraphs = async (): Promise<string[]> =>
  (await read(0, '/graphspaces/DEFAULT/graphs')).graphs;

const openGraphs = async (server: number) =>
  Object.keys(await read(server, '/metrics/backend')).map((key) => key.replace('DEFAULT-', ''));

/** Whether the server opened a graph while it was starting, and so can never bind it. */
async function openedTooEarly(server: number) {
  const admin = hugegraphAdmin(stockSettings()[server]);
  const stored = await until('PD answers', storedGraphs, PATIENCE_MS);
  const open = await until('the server answers', () => openGraphs(server), PATIENCE_MS);
  for (const name of open.filter((name) => stored.includes(name))) {
    const bound = admin.bind({ ...freshGraph(name), name }, AbortSignal.timeout(PATIENCE_MS));
    if (
      await bound.then(
        () => false,
        ({ message }) => message.includes('not in Gremlin'),
      )
    )
      return true;
  }
  return false;
}

/** The launcher's three servers, PD and store, with an agent for each server. */
export function hugegraphEngine(): Engine {
  const dialect = hugegraphDialect();
  return {
    name: 'hugegraph',
    replicas: servers.length,
    patienceMs: PATIENCE_MS,
    dialect,
    owners: 3,
    reusesNames: true,
    userPauseMs: 600,
    faultPauseMs: 10_000,
    spec: () => ({ schema: WITH_UUIDS }),
    doomedSpec: {
      schema: {
        ...WITH_UUIDS,
        indexes: { ofText: { on: 'item', kind: 'range', properties: [KEY] } },
      },
    },

    startAlone: async (rig) => (await startServers(rig)).map(([url]) => url),

    async start(stage) {
      const addresses = await startServers(stage);
      const flags = addresses.flatMap(([url, gremlinUrl]) => [
        '--server',
        url,
        '--gremlin-port',
        new URL(gremlinUrl).port,
      ]);
      for (const [place, [url]] of addresses.entries()) {
        const id = `agent-${place + 1}`;
        const own = ['--engine', 'hugegraph', ...flags, '--for', url];
        await stage.addPart(id, ['agent', ...own, ...(await stage.coordinatorsFor(id))], {
          GRAPHWARDEN_ENGINE_PASSWORD: password(),
        });
      }
    },

    async afterFaults() {
      for (const [place, { name, master }] of servers.entries()) {
        if (master || !(await openedTooEarly(place))) continue;
        console.log(`${name} opened a graph while it started, and is restarted as its alert asks.`);
        await kill(name);
        await start(name);
      }
    },

    async makeBystander(name) {
      // With HugeGraph's own settings, a restarted server would need an operator to bind it.
      const made = await nativeCreate({ ...freshGraph(name), name }, withCreateDefaults(name, {}));
      if (made.status !== 201) throw new Error(`No bystander: ${made.body.message}`);
      const { outcome, note } = await dialect.addProperty(servers[0].url, name, KEY);
      if (outcome !== 'ok') throw new Error(`The bystander has no schema: ${note}`);
    },

    async inspect(_, prefix) {
      const graphs = await storedGraphs();
      const stored = [...graphs];
      for (const [place, server] of servers.entries())
        for (const name of await openGraphs(place))
          if (!graphs.includes(name)) stored.push(`${name}, open on ${server.name},`);
      return { stored: stored.filter((name) => name.startsWith(prefix)), indexes: {} };
    },
  };
}
