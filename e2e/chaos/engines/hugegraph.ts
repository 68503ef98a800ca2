import { kill, password, pid, servers, start, up } from '../../../scripts/engines/hugegraph.mjs';
import {
  asAdmin,
  freshGraph,
  native,
  nativeCreate,
  onEachServer,
  restartCommand,
} from '../../support/hugegraph.ts';
import { KEY, SCHEMA } from '../engine.ts';
import type { Dialect, Engine } from '../engine.ts';
import { stockTarget } from '../nemesis.ts';
import type { Rig } from '../rig.ts';
import { restDialect, send } from './rest.ts';

const PATIENCE_MS = 300_000;

const WRITE = `g.addV('item').property(added, mine).property('${KEY}', mine).values('${KEY}')`;
const CLEAR = encodeURI("clear?confirm_message=I'm sure to delete all data");

function hugegraphDialect(): Dialect {
  const headers = asAdmin();
  const run = (url: string, graph: string, gremlin: string, bindings: object) =>
    send('POST', `${url}/gremlin`, {
      headers,
      body: { gremlin, bindings, aliases: { g: `__g_DEFAULT-${graph}` } },
      saw: ({ result }) => result.data.map(String),
    });
  const rest = restDialect({ headers, changeMs: 45_000 });
  const at = (url: string, graph: string, path: string) =>
    `${url}/graphspaces/DEFAULT/graphs/${graph}/${path}`;
  return {
    ...rest,
    counter: {
      set: (url, graph, id, key) =>
        send('POST', at(url, graph, 'graph/vertices'), {
          headers,
          body: { id, label: 'counter', properties: { [KEY]: key } },
        }),
      get: (url, graph, id) => run(url, graph, `g.V(vertex).values('${KEY}')`, { vertex: id }),
      clear: (url, graph) => send('DELETE', at(url, graph, CLEAR), { headers, patienceMs: 45_000 }),
    },
    search: undefined,
    edit: undefined,
    write: (url, graph, mine, added) =>
      /[02468]$/.test(mine)
        ? run(url, graph, WRITE, { mine, added })
        : rest.write(url, graph, mine, added),
    echo: (url, graph, mine) => run(url, graph, 'mine', { mine }),
  };
}

/** Starts the launcher's cluster unless it runs, and gives each server's REST address. */
async function startServers(rig: Rig) {
  await up();
  const target = (name: string) =>
    stockTarget(name, () => pid(name), [() => kill(name), () => start(name)]);
  rig.targets.push(target('pd'), target('store'));
  const addresses: string[] = [];
  for (const { name, url } of servers) {
    rig.targets.push({ ...target(name), weight: 2 });
    addresses.push(await rig.link(`the connections to ${name}`, url));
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
    faultPauseMs: 7000,
    spec: () => ({ schema: SCHEMA }),
    doomedSpec: {
      schema: {
        ...SCHEMA,
        indexes: { ofText: { on: 'item', kind: 'range', properties: [KEY] } },
      },
    },

    startAlone: startServers,

    async start(stage) {
      const addresses = await startServers(stage);
      const flags = addresses.flatMap((url) => ['--server', url]);
      for (const [place, url] of addresses.entries()) {
        const id = `agent-${place + 1}`;
        const own = ['--engine', 'hugegraph', ...flags, '--for', url];
        await stage.addPart(id, ['agent', ...own, ...(await stage.coordinatorsFor(id))], {
          GRAPHWARDEN_ENGINE_PASSWORD: password(),
          GRAPHWARDEN_RESTART_COMMAND: restartCommand(servers[place].name),
        });
      }
    },

    async makeBystander(name) {
      const made = await nativeCreate({ ...freshGraph(name), name });
      if (made.status !== 201) throw new Error(`No bystander: ${made.body.message}`);
      const { outcome, note } = await dialect.addProperty(servers[0].url, name, KEY);
      if (outcome !== 'ok') throw new Error(`The bystander has no schema: ${note}`);
      const label = { name: 'counter', id_strategy: 'CUSTOMIZE_STRING', properties: [KEY] };
      await onEachServer(name)[0].ok('POST', '/schema/vertexlabels', label);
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
