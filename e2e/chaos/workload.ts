// The clients of a campaign, from the first call to the audit.
import type { Api } from '../../server/client/api.ts';
import { until } from '../support/until.ts';
import { count } from './counter.ts';
import { edit } from './editor.ts';
import { KEY } from './engine.ts';
import type { Engine } from './engine.ts';
import type { Front } from './front.ts';
import type { Op } from './history.ts';
import { about, dropThrough, own } from './owner.ts';
import { randomStream } from './random.ts';
import { createRecorder } from './recorder.ts';
import type { Recorder } from './recorder.ts';
import { readAll, use } from './user.ts';

const USERS = 6;

/** A graph whose create was answered, with the properties whose adding was. */
export interface Served {
  graph: string;
  life: number;
  properties: string[];
  indexed: boolean;
  /** Users keep out of it. */
  exclusive?: boolean;
}

/** What the clients share. */
export interface Clients {
  engine: Engine;
  /** Absent without Graphwarden. */
  api?: Api;
  recorder: Recorder;
  served: Set<Served>;
  nextKey(): string;
}

interface Setting {
  seed: number;
  engine: Engine;
  front: Front;
  now: () => number;
  ops: Op[];
}

const numbered = (count: number) => Array.from({ length: count }, (_, place) => place + 1);

export function createWorkload({ seed, engine, front, now, ops }: Setting) {
  const { api, doors, patienceMs } = front;
  const recorder = createRecorder(doors, now, ops);
  const served = new Set<Served>();
  const prefix = `c${Date.now().toString(36)}`;
  let keys = 0;
  const clients: Clients = { engine, api, recorder, served, nextKey: () => `k${++keys}` };
  let running: Promise<unknown> = Promise.resolve();

  async function addBystander(api: Api, graph: string, exclusive = false) {
    const call = {
      client: 'a stranger',
      kind: 'create',
      graph,
      life: 0,
      property: KEY,
      via: 'the engine',
    } as const;
    await recorder.record(call, async () => {
      await engine.makeBystander(graph);
      const { params } = about(graph);
      await until(
        'it is adopted',
        () => api.getGraph({ params, query: { wait: 'all' } }),
        patienceMs,
      );
      return { outcome: 'ok' };
    });
    served.add({ graph, life: 0, properties: [KEY], indexed: false, exclusive });
  }

  async function dropLateCreates(api: Api) {
    for (const [graph, life] of recorder.mayReturn) {
      if ([...served].some((one) => one.graph === graph)) continue;
      const call = { client: 'the auditor', kind: 'drop', graph, life, via: 'the API' } as const;
      await recorder.insist(call, () => dropThrough(api, graph));
    }
  }

  async function withPatience(work: () => Promise<unknown>) {
    recorder.phase = 'ending';
    const timer = setTimeout(() => (recorder.phase = 'abandoned'), patienceMs);
    await work().finally(() => clearTimeout(timer));
  }

  return {
    /** Every name that the campaign uses begins with this. */
    prefix,
    /** The graphs that should exist. */
    served,
    async start() {
      if (api) await addBystander(api, `${prefix}_bystander`);
      const counts = api && engine.dialect.counter;
      if (counts) await addBystander(api, `${prefix}_counter`, true);
      running = Promise.all([
        counts && count(clients, `${prefix}_counter`, randomStream(seed, 'counter')),
        ...numbered(engine.owners).map((n) =>
          own(clients, `owner ${n}`, `${prefix}_${n}`, randomStream(seed, `owner ${n}`)),
        ),
        ...numbered(USERS).map((n) => use(clients, `user ${n}`, randomStream(seed, `user ${n}`))),
        edit(clients, 'the editor', randomStream(seed, 'editor')),
      ]);
    },
    abandon: () => void (recorder.phase = 'abandoned'),
    /** Lets each client finish what it has begun, and then reads every graph once more. */
    async finish() {
      await withPatience(() => running);
      // The audit takes place even if a client could not finish.
      await withPatience(async () => {
        if (api) await dropLateCreates(api);
        for (const graph of served)
          await readAll(clients, 'the auditor', graph, randomStream(seed, graph.graph));
      });
    },
  };
}
