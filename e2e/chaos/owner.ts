// An owner creates, changes and drops graphs, one after another, through the API or natively.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../../server/client/api.ts';
import { isProblem } from '../../server/contract/api/problem.ts';
import type { GraphSpec } from '../../server/contract/schema/spec.ts';
import { KEY } from './engine.ts';
import type { Call, Result } from './history.ts';
import type { Random } from './random.ts';
import { readAll } from './user.ts';
import type { Clients, Served } from './workload.ts';

/** The API may have begun a change that it then answers with an error. */
async function resultOf(call: Promise<unknown>, whenAbsent: Result): Promise<Result> {
  try {
    await call;
    return { outcome: 'ok' };
  } catch (error) {
    if (!isProblem(error)) throw error;
    const note = `${error.problem.status} ${error.message}`;
    if (isProblem(error, 'not-found')) return { ...whenAbsent, note };
    return { outcome: isProblem(error, 'engine-refused', 'conflict') ? 'failed' : 'unknown', note };
  }
}

export const about = (name: string) => ({
  params: { cluster: 'local', space: 'DEFAULT', name },
  query: { timeout: '10s' },
});

export const dropThrough = (api: Api, graph: string) =>
  resultOf(api.dropGraph(about(graph)), { outcome: 'ok' });

/** Takes one graph from its create to its drop. An owner's first is not dropped, and sees every later fault. */
async function live(clients: Clients, client: string, graph: string, life: number, random: Random) {
  const { engine, api, recorder, served } = clients;
  const { dialect } = engine;
  const { doorOf, insist } = recorder;
  const stays = life === 0;
  const asked = about(graph);
  const create = (body: GraphSpec, query = asked.query) =>
    resultOf(api!.createGraph({ ...asked, query, body }), { outcome: 'unknown' });
  function change(
    call: Pick<Call, 'kind' | 'property'>,
    natively: (url: string) => Promise<Result>,
    throughApi: () => Promise<Result>,
    native = !api || random.chance(0.4),
  ) {
    const { url, via } = native ? doorOf(random) : { url: '', via: 'the API' };
    return insist({ client, graph, life, via, ...call }, native ? () => natively(url) : throughApi);
  }

  if (api && !stays && random.chance(0.2)) {
    const call = { client, kind: 'create', graph, life, via: 'the API' } as const;
    // Only a call that lasts through the rollback is refused. The next would begin the create again.
    return void (await insist(call, () => create(engine.doomedSpec, { timeout: '2m' }), true));
  }
  const bare = !api || (!stays && random.chance(0.25));
  const spec = engine.spec(random);
  const made = await change(
    { kind: 'create', property: bare ? undefined : KEY },
    async (url) => {
      const result = await dialect.create(url, graph);
      if (!result.note?.includes('existed')) return result;
      if (!api) return { outcome: 'ok' };
      const query = { ...asked.query, wait: 'all' } as const;
      return resultOf(api.getGraph({ ...asked, query }), { outcome: 'failed' });
    },
    () => create(spec),
    bare,
  );
  if (!made) return;
  const self: Served = { graph, life, properties: bare ? [] : [KEY], indexed: !bare };
  served.add(self);
  // Users do not wait for this.
  const isUnknown = async () =>
    (await resultOf(api!.getGraph({ params: asked.params }), { outcome: 'failed' })).outcome !==
    'ok';
  if (api && bare && engine.adoptsCreates)
    while (recorder.phase !== 'abandoned' && (await isUnknown())) await sleep(250);

  for (let n = bare ? 0 : 1, last = random.between(1, 4); n <= last; n++) {
    const property = n ? `p${life}_${n}` : KEY;
    const schema = {
      properties: { [property]: 'text' as const },
      vertices: { item: { properties: [property] } },
    };
    const added = await change(
      { kind: 'addProperty', property },
      (url) => dialect.addProperty(url, graph, property),
      () =>
        resultOf(api!.changeSchema({ ...asked, body: { schema } }), {
          outcome: 'failed',
          refusal: 'unknownGraph',
        }),
    );
    if (added) self.properties.push(property);
    await sleep(random.between(100, 1500));
  }
  if (stays || recorder.phase !== 'running') return;
  await readAll(clients, client, self, random);
  served.delete(self);
  await change(
    { kind: 'drop' },
    (url) => dialect.drop(url, graph),
    () => dropThrough(api!, graph),
  );
}

export async function own(clients: Clients, client: string, prefix: string, random: Random) {
  const { engine, recorder } = clients;
  for (let life = 0, graph = ''; recorder.phase === 'running'; life++) {
    if (life < 2 || !engine.reusesNames || recorder.spoiled.has(graph)) graph = `${prefix}_${life}`;
    await live(clients, client, graph, life, random);
  }
}
