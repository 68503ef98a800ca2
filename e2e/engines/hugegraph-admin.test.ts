import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { up } from '../../scripts/engines/hugegraph.mjs';
import { diffSchema } from '../../server/contract/schema/diff.ts';
import type { GraphSchema } from '../../server/contract/schema/schema.ts';
import type { Admin, GraphRef } from '../../server/engines/engine.ts';
import { hugegraphAdmin } from '../../server/engines/hugegraph/admin.ts';
import { Server } from '../../server/engines/hugegraph/client/server.ts';
import {
  freshGraph,
  native,
  nativeCreate,
  nativeDrop,
  routeOf,
  stockSettings,
} from '../support/hugegraph.ts';

const { signal } = new AbortController();
const EMPTY = { propertykeys: [], vertexlabels: [], edgelabels: [], indexlabels: [] };
const PEOPLE: GraphSchema = {
  properties: { name: 'text' },
  vertices: { person: { properties: ['name'], id: 'string' } },
  edges: { knows: { from: 'person', to: 'person' } },
};

let admins: Admin[];
let master: Admin;
const made: GraphRef[] = [];

beforeAll(async () => {
  await up();
  admins = stockSettings().map(hugegraphAdmin);
  master = admins[0];
  await Promise.all(admins.map((admin) => admin.describe(signal)));
});

afterAll(async () => {
  await Promise.all(made.map((graph) => master.drop(graph, signal)));
});

function named(prefix: string) {
  made.push(freshGraph(prefix));
  return made.at(-1)!;
}

function proveEverywhere(graph: GraphRef) {
  return Promise.all(
    admins.map((admin) => admin.bind(graph, signal).then(() => admin.prove(graph, signal))),
  );
}

async function created(prefix: string, schema: GraphSchema) {
  const graph = named(prefix);
  await master.create(graph, {}, signal);
  await master.applySchema(graph, schema, signal);
  await proveEverywhere(graph);
  return graph;
}

const onEach = (path: string) =>
  Promise.all([0, 1, 2].map((server) => native(server, 'GET', path)));
/** With no `bind`, which would heal a stale server. */
const fingerprints = (graph: GraphRef) =>
  Promise.all(admins.map(async (admin) => (await admin.prove(graph, signal)).fingerprint));

describe('describe and list', () => {
  it('keeps its boot id while the server runs, and lets only the master provision', async () => {
    const infos = await Promise.all(admins.map((admin) => admin.describe(signal)));
    expect(infos.map((info) => info.capabilities.provisions)).toEqual([true, false, false]);
    expect(await master.describe(signal)).toEqual({ ...infos[0], version: '1.7.0' });
  });

  it('refuses wrong credentials without repeating them', async () => {
    const admin = hugegraphAdmin({
      ...stockSettings()[1],
      credentials: { username: 'admin', password: 'wrong-one' },
    });
    const error = await admin.describe(signal).catch((error) => error);
    expect(error).toMatchObject({
      failure: 'refused',
      message: expect.stringContaining('credentials'),
    });
    expect(error.message).not.toContain('wrong-one');
  });

  it('finds a graph from a local file, and will not drop it', async () => {
    const local = { ...freshGraph('local'), name: 'hugegraph' };
    expect((await admins[1].list(signal)).graphs).toContainEqual({
      space: 'DEFAULT',
      name: 'hugegraph',
    });
    expect(await master.exists(local, signal)).toBe(true);
    await expect(master.drop(local, signal)).rejects.toThrow(/local file/);
    await proveEverywhere(local);
  });
});

describe('create', () => {
  it('gives every server the schema that was asked for, and can be repeated', async () => {
    const schema: GraphSchema = {
      properties: {
        name: 'text',
        age: 'int',
        since: 'date',
        'odd nämé?': { type: 'uuid', cardinality: 'set' },
      },
      vertices: {
        person: { properties: ['name', 'age', 'odd nämé?'], key: ['name'], required: ['age'] },
        note: { properties: [] },
        city: { properties: ['name'], id: 'number' },
      },
      edges: {
        visited: { from: 'person', to: 'city', properties: ['since', 'name'], key: ['since'] },
      },
      indexes: {
        byAge: { on: 'person', kind: 'range', properties: ['age'] },
        byName: { on: 'visited', kind: 'secondary', properties: ['name'] },
      },
    };
    const graph = named('rich');
    expect(await master.exists(graph, signal)).toBe(false);
    for (let round = 0; round < 2; round++) await master.create(graph, {}, signal);
    for (let round = 0; round < 2; round++) await master.applySchema(graph, schema, signal);

    const proofs = await proveEverywhere(graph);
    expect(proofs.flatMap((proof) => diffSchema(schema, proof.schema))).toEqual([]);
    expect(new Set(proofs.map((proof) => proof.fingerprint)).size).toBe(1);
    expect(await master.exists(graph, signal)).toBe(true);
    expect((await admins[2].list(signal)).graphs).toContainEqual({
      space: 'DEFAULT',
      name: graph.name,
    });
  });

  it("refuses by name in the engine's words, and a drop then leaves nothing", async () => {
    const graph = await created('refused', PEOPLE);
    const properties = { name: 'text', total: { type: 'text', aggregate: 'sum' } } as const;
    await expect(master.applySchema(graph, { properties }, signal)).rejects.toMatchObject({
      failure: 'refused',
      message: expect.stringMatching(/^schema\.properties\.total: .*aggregate type/),
    });

    for (let round = 0; round < 2; round++) await master.drop(graph, signal);
    await Promise.all(admins.map((admin) => admin.release(graph, signal)));
    expect((await onEach(routeOf(graph))).map((answer) => answer.status)).toEqual([404, 404, 404]);
    await expect(admins[1].bind(graph, signal)).rejects.toThrow(/does not exist/);
    await expect(admins[1].prove(graph, signal)).rejects.toThrow(/Could not rebind/);
    expect(await admins[1].diagnose(signal)).toEqual([]);

    await nativeCreate(graph);
    expect((await native(0, 'GET', `${routeOf(graph)}/schema`)).body).toEqual(EMPTY);
  });

  it('lets every server read at once what another wrote', async () => {
    const graph = await created('uncached', PEOPLE);
    const vertices = `${routeOf(graph)}/graph/vertices`;
    for (const name of ['old', 'new']) {
      await native(1, 'POST', vertices, { id: 'x', label: 'person', properties: { name } });
      expect((await onEach(`${vertices}/"x"`)).map(({ body }) => body.properties.name)).toEqual([
        name,
        name,
        name,
      ]);
    }
  });
});

describe('a name that was dropped behind our back', () => {
  const reads = (graph: GraphRef) => [
    `${routeOf(graph)}/graph/vertices/"x"`,
    `${routeOf(graph)}/graph/edges?vertex_id="x"&direction=OUT`,
  ];

  async function droppedWithData(prefix: string) {
    const graph = named(prefix);
    await nativeCreate(graph);
    await master.applySchema(graph, PEOPLE, signal);
    await native(0, 'POST', `${routeOf(graph)}/graph/vertices`, {
      id: 'x',
      label: 'person',
      properties: {},
    });
    const ends = { outV: 'x', inV: 'x', outVLabel: 'person', inVLabel: 'person' };
    await native(0, 'POST', `${routeOf(graph)}/graph/edges`, {
      label: 'knows',
      ...ends,
      properties: {},
    });
    const [vertex, edges] = await Promise.all(reads(graph).map(onEach));
    expect([vertex[2].status, edges[2].body.edges.length]).toEqual([200, 1]);
    await nativeDrop(graph);
    await Promise.all(admins.map((admin) => admin.release(graph, signal)));
    return graph;
  }

  async function expectEmpty(graph: GraphRef) {
    await proveEverywhere(graph);
    for (const admin of admins)
      await admin.refresh(graph, { expected: null, mayWrite: true }, signal);
    const [schemas, vertex, edges] = await Promise.all(
      [`${routeOf(graph)}/schema`, ...reads(graph)].map(onEach),
    );
    expect(schemas.map(({ body }) => body)).toEqual([EMPTY, EMPTY, EMPTY]);
    expect(vertex.map(({ status }) => status)).toEqual([404, 404, 404]);
    expect(edges.flatMap(({ body }) => body.edges)).toEqual([]);
  }

  it.concurrent('is empty on every server when we create it again', async () => {
    const graph = await droppedWithData('again');
    await master.create(graph, {}, signal);
    await expectEmpty(graph);
  });

  it.concurrent('is empty on every server when a caller creates it again', async () => {
    const graph = await droppedWithData('accepted');
    await nativeCreate(graph);
    expect((await native(0, 'GET', `${routeOf(graph)}/schema`)).body.vertexlabels).toHaveLength(1);
    const fenced = () => Promise.reject(new Error('fenced'));
    await expect(master.acceptCreated(graph, fenced, signal)).rejects.toThrow('fenced');
    expect((await native(0, 'GET', `${routeOf(graph)}/schema`)).body.vertexlabels).toHaveLength(1);
    await master.acceptCreated(graph, async () => {}, signal);
    await expectEmpty(graph);
  });

  it.concurrent('is empty on every server, though the others are not known', async () => {
    const graph = await droppedWithData('alone');
    await hugegraphAdmin({ ...stockSettings()[0], peers: undefined }).create(graph, {}, signal);
    await expectEmpty(graph);
  });

  it.concurrent("is not confused with a new graph that has its caller's schema", async () => {
    const graph = named('kept');
    await nativeCreate(graph);
    await master.applySchema(graph, PEOPLE, signal);
    await master.acceptCreated(graph, async () => {}, signal);
    expect(diffSchema(PEOPLE, (await master.prove(graph, signal)).schema)).toEqual([]);
  });
});

it('sends drops that are asked for at once one at a time, and the master still runs its tasks', async () => {
  const graphs = [1, 2, 3, 4].map(() => freshGraph('many'));
  for (const graph of graphs) await master.create(graph, {}, signal);
  const steps: string[] = [];
  const { write } = Server.prototype;
  const spy = vi.spyOn(Server.prototype, 'write').mockImplementation(function (
    this: Server,
    ...call
  ) {
    if (!/graphs\/\w+\?confirm/.test(call[1])) return write.apply(this, call);
    steps.push('sent');
    return write.apply(this, call).finally(() => steps.push('answered'));
  });
  onTestFinished(() => spy.mockRestore());
  await Promise.all(graphs.map((graph) => master.drop(graph, signal)));
  expect(steps).toEqual(graphs.flatMap(() => ['sent', 'answered']));

  // A caller's create has the local scheduler, whose tasks need the threads that a closing can hold.
  const graph = named('after');
  await nativeCreate(graph);
  await master.applySchema(graph, PEOPLE, signal);
  await master.removeElements!(graph, [{ section: 'edges', name: 'knows' }], signal);
  expect((await master.prove(graph, signal)).schema.edges ?? {}).toEqual({});
});

describe('refresh', () => {
  const readOnly = { expected: null, mayWrite: false };
  const writing = { expected: null, mayWrite: true };
  let graph: GraphRef;
  beforeAll(async () => {
    graph = await created('stale', {
      ...PEOPLE,
      properties: { name: 'text', age: 'int', city: 'text' },
    });
  });

  it('needs no write when the change has a new name', async () => {
    await master.applySchema(graph, { vertices: { place: { properties: ['city'] } } }, signal);
    const expected = await master.prove(graph, signal);
    const { fingerprint } = expected;
    expect((await fingerprints(graph)).slice(1)).not.toContain(fingerprint);
    for (const admin of admins.slice(1))
      expect(await admin.refresh(graph, { expected, mayWrite: false }, signal)).toBe(true);
    expect(await fingerprints(graph)).toEqual([fingerprint, fingerprint, fingerprint]);
  });

  it('needs a script after an append', async () => {
    await master.applySchema(
      graph,
      { vertices: { person: { properties: ['age'], id: 'string' } } },
      signal,
    );
    const write = () =>
      native(1, 'POST', `${routeOf(graph)}/graph/vertices`, {
        id: 'x',
        label: 'person',
        properties: { age: 1 },
      });
    expect(await admins[1].refresh(graph, readOnly, signal)).toBe(false);
    expect((await write()).status).toBe(400);

    for (let round = 0; round < 5; round++) {
      expect(
        await Promise.all(admins.map((admin) => admin.refresh(graph, writing, signal))),
      ).toEqual([true, true, true]);
    }
    expect((await write()).status).toBe(201);
    expect(new Set(await fingerprints(graph)).size).toBe(1);
  });

  it('gives each server ids that are not in use, although a clear makes PD hand them out again', async () => {
    const graph = await created('ids', PEOPLE);
    await native(
      0,
      'DELETE',
      `${routeOf(graph)}/clear?confirm_message=I'm sure to delete all data`,
    );
    for (const server of [1, 0, 2, 1]) {
      await admins[server].refresh(graph, writing, signal);
      await native(server, 'POST', `${routeOf(graph)}/schema/propertykeys`, {
        name: freshGraph('key').name,
      });
    }
    await master.refresh(graph, writing, signal);
    const { propertykeys } = (await native(0, 'GET', `${routeOf(graph)}/schema`)).body;
    expect(new Set(propertykeys.map(({ id }: { id: number }) => id)).size).toBe(5);
  });

  it('brings the master a change that was made on a worker', async () => {
    const append = { name: 'person', properties: ['city'], nullable_keys: ['city'] };
    await native(2, 'PUT', `${routeOf(graph)}/schema/vertexlabels/person?action=append`, append);
    const properties = async () =>
      (await master.prove(graph, signal)).schema.vertices?.person.properties;
    expect(await properties()).not.toContain('city');
    expect(await master.refresh(graph, writing, signal)).toBe(true);
    expect(await properties()).toContain('city');
  });
});
