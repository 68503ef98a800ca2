// The clients. Owners create, change and drop graphs; users read and write those that owners were told exist.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../../server/client/api.ts';
import { isProblem } from '../../server/contract/problem.ts';
import type { GraphSpec } from '../../server/contract/spec.ts';
import { until } from '../support/until.ts';
import { KEY } from './engine.ts';
import type { Engine } from './engine.ts';
import type { Call, Op, Result } from './history.ts';
import { randomStream } from './random.ts';
import type { Random } from './random.ts';

const USERS = 6;
const RETRY_MS = 250;

/** A graph whose create was answered, with the properties whose adding was. */
interface Served {
  graph: string;
  life: number;
  properties: string[];
  indexed: boolean;
}

export interface Setting {
  seed: number;
  engine: Engine;
  /** Where graph clients connect: the gateways, or a plain load balancer. */
  doors: string[];
  /** Absent without Graphwarden. */
  api?: Api;
  now: () => number;
  ops: Op[];
}

/** The API may have begun a change that it then answers with an error. */
async function resultOf(call: Promise<unknown>, whenAbsent: Result): Promise<Result> {
  try {
    await call;
    return { outcome: 'ok' };
  } catch (error) {
    if (!isProblem(error)) throw error;
    const note = `${error.problem.status} ${error.message}`;
    if (isProblem(error, 'not-found')) return { ...whenAbsent, note };
    return { outcome: isProblem(error, 'engine-refused') ? 'failed' : 'unknown', note };
  }
}

const about = (name: string) => ({
  params: { cluster: 'local', space: 'DEFAULT', name },
  query: { timeout: '10s' },
});

export function createWorkload({ seed, engine, doors, api, now, ops }: Setting) {
  const { dialect } = engine;
  const served = new Set<Served>();
  const spoiled = new Set<string>();
  const mayReturn = new Map<string, number>();
  const prefix = `c${Date.now().toString(36)}`;
  /** Ending: finish what is begun. Abandoned: the cluster did not settle, so stop trying. */
  let phase: 'running' | 'ending' | 'abandoned' = 'running';
  let keys = 0;

  async function record(call: Call, send: () => Promise<Result>) {
    const start = now();
    const result = await send();
    ops.push({ ...call, ...result, start, end: now() });
    // A 504 says that the change is under way. After any other such end it may yet arrive, and be obeyed.
    if (result.outcome === 'unknown' && !result.note?.startsWith('504')) {
      if (call.kind === 'create' || call.kind === 'drop') spoiled.add(call.graph);
      if (call.kind === 'create') mayReturn.set(call.graph, call.life);
    }
    return result;
  }

  const doorOf = (random: Random) => {
    const place = random.between(1, doors.length);
    return { url: doors[place - 1], via: `door ${place}` };
  };

  /** Repeats a change until it is answered. Says whether it was made. */
  async function insist(call: Call, send: () => Promise<Result>, mayBeRefused = false) {
    while (phase !== 'abandoned') {
      const { outcome } = await record(call, send);
      if (outcome === 'ok') return true;
      if (outcome === 'failed' && mayBeRefused) return false;
      await sleep(RETRY_MS);
    }
    return false;
  }

  async function list(client: string, { graph, life }: Served, random: Random) {
    const { url, via } = doorOf(random);
    await insist({ client, kind: 'list', graph, life, via }, () => dialect.list(url, graph));
  }

  const drop = (graph: string) => resultOf(api!.dropGraph(about(graph)), { outcome: 'ok' });

  /** Takes one graph from its create to its drop. One that `stays` is not dropped, and sees every later fault. */
  async function live(client: string, graph: string, life: number, stays: boolean, random: Random) {
    const asked = about(graph);
    const create = (body: GraphSpec) =>
      resultOf(api!.createGraph({ ...asked, body }), { outcome: 'unknown' });
    function change(
      call: Pick<Call, 'kind' | 'property'>,
      natively: (url: string) => Promise<Result>,
      throughApi: () => Promise<Result>,
      native = !api || random.chance(0.4),
    ) {
      const { url, via } = native ? doorOf(random) : { url: '', via: 'the API' };
      return insist(
        { client, graph, life, via, ...call },
        native ? () => natively(url) : throughApi,
      );
    }

    if (api && !stays && random.chance(0.2)) {
      const call = { client, kind: 'create', graph, life, via: 'the API' } as const;
      return void (await insist(call, () => create(engine.doomedSpec), true));
    }
    const bare = !api || (!stays && random.chance(0.25));
    const spec = engine.spec(random);
    const made = await change(
      { kind: 'create', property: bare ? undefined : KEY },
      async (url) => {
        const result = await dialect.create(url, graph);
        if (!api || !result.note?.includes('existed')) return result;
        const query = { ...asked.query, wait: 'all' } as const;
        return resultOf(api.getGraph({ ...asked, query }), { outcome: 'failed' });
      },
      () => create(spec),
      bare,
    );
    if (!made) return;
    const self: Served = { graph, life, properties: bare ? [] : [KEY], indexed: !bare };
    served.add(self);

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
    if (stays || phase !== 'running') return;
    await list(client, self, random);
    served.delete(self);
    await change(
      { kind: 'drop' },
      (url) => dialect.drop(url, graph),
      () => drop(graph),
    );
  }

  async function own(n: number) {
    const random = randomStream(seed, `owner ${n}`);
    for (let life = 0, graph = ''; phase === 'running'; life++) {
      if (life < 2 || !engine.reusesNames || spoiled.has(graph)) graph = `${prefix}_${n}_${life}`;
      await live(`owner ${n}`, graph, life, life === 0, random);
    }
  }

  async function use(client: string) {
    const random = randomStream(seed, client);
    const lastKeys = new WeakMap<Served, string>();
    for (; phase === 'running'; await sleep(random.between(10, 150))) {
      // The newest graph is the likeliest to be unknown somewhere.
      const subject = random.chance(0.5) ? [...served].at(-1) : random.pick([...served]);
      if (!subject) continue;
      const { graph, life } = subject;
      const property = subject.properties.at(-1);
      const { url, via } = doorOf(random);
      const call = { client, graph, life, via };
      const roll = random.between(1, 100);
      const key = `k${++keys}`;
      const lastKey = lastKeys.get(subject);
      if (roll <= 25 || !property)
        await record({ ...call, kind: 'readSchema' }, () => dialect.readSchema(url, graph));
      else if (roll <= 40 && dialect.search && lastKey && subject.indexed)
        await record({ ...call, kind: 'search', key: lastKey }, () =>
          dialect.search!(url, graph, lastKey),
        );
      else if (roll <= 55 && dialect.echo)
        await record({ ...call, kind: 'echo', key }, () => dialect.echo!(url, graph, key));
      else if (roll === 100)
        await record({ ...call, kind: 'list' }, () => dialect.list(url, graph));
      else {
        lastKeys.set(subject, key);
        await record({ ...call, kind: 'write', key, property }, () =>
          dialect.write(url, graph, key, property),
        );
      }
    }
  }

  let running: Promise<unknown> = Promise.resolve();
  const numbered = (count: number) => Array.from({ length: count }, (_, place) => place + 1);
  return {
    /** Every name that the campaign uses begins with this. */
    prefix,
    /** The graphs that should exist. */
    served,
    async start() {
      const bystander = {
        graph: `${prefix}_bystander`,
        life: 0,
        properties: [KEY],
        indexed: false,
      };
      if (api) {
        const { graph, life } = bystander;
        await record(
          { client: 'a stranger', kind: 'create', graph, life, via: 'the engine' },
          async () => {
            await engine.makeBystander(graph);
            const { params } = about(graph);
            await until(
              'it is adopted',
              () => api.getGraph({ params, query: { wait: 'all' } }),
              120_000,
            );
            return { outcome: 'ok' };
          },
        );
        served.add(bystander);
      }
      running = Promise.all([
        ...numbered(engine.owners).map(own),
        ...numbered(USERS).map((n) => use(`user ${n}`)),
      ]);
    },
    /** Lets each client finish what it has begun, and then reads every graph once more. */
    async finish(patienceMs: number) {
      phase = 'ending';
      const timer = setTimeout(() => (phase = 'abandoned'), patienceMs);
      await running;
      for (const [graph, life] of api ? mayReturn : []) {
        if ([...served].some((one) => one.graph === graph)) continue;
        await insist({ client: 'the auditor', kind: 'drop', graph, life, via: 'the API' }, () =>
          drop(graph),
        );
      }
      for (const graph of served) await list('the auditor', graph, randomStream(seed, graph.graph));
      clearTimeout(timer);
    },
  };
}
