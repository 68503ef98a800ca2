import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import fc from 'fast-check';
import gremlin from 'gremlin';
import { expect, test } from 'vitest';
import type { Format, Frame } from './frame.ts';
import { intBytes, stringBytes, uuidBytes } from './graph-binary.ts';
import { queryOfBody } from './http-query.ts';
import { readRequest, withScript, writeRequest } from './request.ts';
import type { GremlinRequest } from './request.ts';
import { readStatus, writeStatus } from './response.ts';
import { basicOfSasl } from './sasl.ts';
import { freeVariables, readScript } from './script.ts';

const load = createRequire(import.meta.url);
const json = load('gremlin/lib/structure/io/graph-serializer');
const binary = load('gremlin/lib/structure/io/binary/GraphBinary');
const { Bytecode, P, TextP, statics, t, order, direction, cardinality } = gremlin.process as any;
const { Vertex, Edge, VertexProperty, Property, toLong } = gremlin.structure as any;

const BINARY = 'application/vnd.graphbinary-v1.0';
const MAKERS: Record<string, { writer: any; reader: any }> = {
  [BINARY]: { writer: binary.graphBinaryWriter, reader: binary.graphBinaryReader },
  'application/vnd.gremlin-v2.0+json': {
    writer: new json.GraphSON2Writer(),
    reader: new json.GraphSON2Reader(),
  },
  'application/vnd.gremlin-v3.0+json': {
    writer: new json.GraphSONWriter(),
    reader: new json.GraphSONReader(),
  },
};
const ID = '0b0e4c7a-1d2f-4a3b-8c4d-5e6f7a8b9c0d';
const seeded = { seed: Number(process.env.SEED ?? 1), numRuns: 300 };

const formatOf = (mime: string): Format => ({
  mime,
  encoding: mime === BINARY ? 'graphbinary' : 'graphson',
});
const framed = (mime: string, ...body: Buffer[]): Frame => ({
  data: Buffer.concat([Buffer.of(mime.length), Buffer.from(mime), ...body]),
  binary: true,
});

// Users' data holds the very keys that routing reads.
const decoy = fc.constantFrom('aliases', 'session', 'gremlin', 'bindings', 'g', 'sasl');
const text = fc.oneof(decoy, fc.string({ unit: 'grapheme' }));
const name = fc.oneof(decoy, fc.stringMatching(/^[a-z]\w{0,8}$/));
const vertex = text.map((id) => new Vertex(id, 'person'));
const { value } = fc.letrec<{ value: unknown }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      text,
      fc.integer(),
      fc.double({ min: -1e18, max: 1e18 }),
      fc.boolean(),
      fc.constant(null),
      vertex,
    ),
    fc.integer().map((n) => toLong(n)),
    fc.date({ min: new Date(0), noInvalidDate: true }),
    fc.constantFrom(t.id, order.desc, direction.out, cardinality.list),
    fc.tuple(vertex, vertex).map(([from, to]) => new Edge(1, from, 'knows', to)),
    text.map((its) => new VertexProperty(1, 'name', its)),
    text.map((its) => new Property('name', its)),
    text.map((its) => TextP.containing(its).or(P.within(its, 1))),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.array(fc.tuple(text, tie('value')), { maxLength: 3 }).map((entries) => new Map(entries)),
    text.map((its) => statics.has('name', its).out()),
  ),
}));
const bytecode = fc
  .array(fc.tuple(name, fc.array(value, { maxLength: 3 })), { minLength: 1, maxLength: 4 })
  .map((steps) => {
    const code = new Bytecode().addSource('withSideEffect', ['session', 1]);
    for (const [step, args] of steps) code.addStep(step, args);
    return code;
  });
const plainObject = <T>(values: fc.Arbitrary<T>) =>
  fc.dictionary(name, values, { maxKeys: 3, noNullPrototype: true });
const sent = fc.record({
  mime: fc.constantFrom(...Object.keys(MAKERS)),
  id: fc.uuid(),
  args: fc
    .record(
      {
        gremlin: fc.oneof(text, bytecode),
        aliases: plainObject(text),
        bindings: plainObject(value),
        session: text,
        batchSize: fc.nat(),
      },
      { requiredKeys: ['gremlin'] },
    )
    .chain((args) =>
      fc.shuffledSubarray(Object.entries(args), { minLength: Object.keys(args).length }),
    )
    .map((entries): any => Object.fromEntries(entries)),
});
const frameOf = ({ mime, id, args }: { mime: string; id: string; args: object }) =>
  framed(
    mime,
    MAKERS[mime].writer.writeRequest({ requestId: id, op: 'eval', processor: '', args }),
  );

test("whatever the makers' driver writes is read as it was meant, in a frame or an HTTP body", () => {
  fc.assert(
    fc.property(sent, (request) => {
      const { mime, id, args } = request;
      const expected = {
        id,
        op: 'eval',
        format: formatOf(mime),
        script: typeof args.gremlin === 'string' ? args.gremlin : undefined,
        aliases: new Map(Object.entries(args.aliases ?? {})),
        bindings: new Map(
          Object.entries(args.bindings ?? {}).map(([name, value]) => [
            name,
            typeof value === 'string' ? value : undefined,
          ]),
        ),
        session: args.session,
        endsTransaction: false,
        steps: typeof args.gremlin === 'string' ? undefined : expect.stringMatching(/^g\b/),
      };
      expect(readRequest(frameOf(request))).toEqual(expected);
      expect(queryOfBody(frameOf(request).data, mime)).toEqual(expected);
      const [was, script] = ['drop("é\\")', 'open(\n"ü")'];
      const { data } = frameOf({ ...request, args: { ...args, gremlin: was } });
      expect(readRequest({ data: withScript(data, was, script), binary: true })).toEqual({
        ...expected,
        script,
        steps: undefined,
      });
    }),
    seeded,
  );
});

test('text after the JSON of an HTTP body hides no graph', () => {
  const text = fc.string({ unit: fc.constantFrom(...'{}"\\é a') });
  fc.assert(
    fc.property(text, text, fc.boolean(), (gremlin, after, whole) => {
      const args = { gremlin, aliases: { g: 'people' } };
      const json = whole ? { requestId: randomUUID(), op: 'eval', args } : args;
      const type = whole ? 'application/vnd.gremlin-v3.0+json' : 'application/json';
      expect(queryOfBody(Buffer.from(JSON.stringify(json) + after), type)).toMatchObject({
        script: gremlin,
        aliases: new Map([['g', 'people']]),
      });
    }),
    seeded,
  );
});

test.each(Object.keys(MAKERS))('a commit is known in %s', (mime) => {
  const args = { gremlin: Bytecode.GraphOp.commit, session: 'one' };
  expect(readRequest(frameOf({ mime, id: ID, args }))).toMatchObject({ endsTransaction: true });
});

test.each([
  [
    'untyped',
    { requestId: ID.toUpperCase(), op: 'eval', args: { aliases: { g: 'x' }, session: 's' } },
  ],
  [
    'version 1, with classes',
    {
      requestId: ['java.util.UUID', ID],
      op: 'eval',
      args: {
        '@class': 'java.util.HashMap',
        aliases: { '@class': 'java.util.HashMap', g: 'x' },
        session: 's',
      },
    },
  ],
  [
    "version 3, as Java's driver writes it",
    {
      requestId: ID,
      op: 'eval',
      args: {
        '@type': 'g:Map',
        '@value': ['session', 's', 'aliases', { '@type': 'g:Map', '@value': ['g', 'x'] }],
      },
    },
  ],
])('GraphSON is read in text and binary frames: %s', (_, request) => {
  const data = Buffer.from(JSON.stringify(request));
  for (const frame of [
    { data, binary: false },
    framed('application/vnd.gremlin-v1.0+json', data),
  ]) {
    expect(readRequest(frame)).toMatchObject({
      id: ID,
      session: 's',
      aliases: new Map([['g', 'x']]),
    });
  }
});

const typed = (item: unknown): Buffer => binary.anySerializer.serialize(item);
const binaryRequest = (count: number, ...entries: Buffer[]) =>
  framed(
    BINARY,
    Buffer.of(0x81),
    uuidBytes(ID),
    stringBytes('eval'),
    stringBytes(''),
    intBytes(count),
    ...entries,
  );

test("the arguments behind a value of an engine's own type are found, whatever looks like them", () => {
  const inner = fc.array(fc.tuple(decoy, value), { maxLength: 3 });
  fc.assert(
    fc.property(fc.uint8Array(), inner, text, (payload, decoys, session) => {
      const custom = Buffer.concat([Buffer.of(0), stringBytes('engine.Id'), payload]);
      const frame = binaryRequest(
        3,
        ...[
          typed('bindings'),
          Buffer.of(0x0a, 0),
          intBytes(1 + decoys.length),
          typed('id'),
          custom,
        ],
        ...decoys.flat().map(typed),
        ...['aliases', { g: 'x' }, 'session', session].map(typed),
      );
      expect(readRequest(frame)).toMatchObject({ session, aliases: new Map([['g', 'x']]) });
    }),
    seeded,
  );
});

test('a frame that is cut or damaged is read or refused, and never throws', () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 1, 0x7f, 0x80, 0xff, 0x22)), {
    maxLength: 4,
  });
  fc.assert(
    fc.property(sent, fc.nat(), damage, fc.boolean(), (request, cut, changes, isBinary) => {
      const { data } = frameOf(request);
      expect(readRequest({ data: data.subarray(0, cut % 60), binary: true })).toHaveProperty(
        'unreadable',
      );
      for (const [at, byte] of changes) data[at % data.length] = byte;
      for (const frame of [data, data.subarray(0, cut % data.length)]) {
        const read = readRequest({ data: frame, binary: isBinary });
        expect('unreadable' in read || /^[\da-f-]{36}$/.test(read.id)).toBe(true);
        readStatus({ data: frame.subarray(1 + request.mime.length), binary: isBinary });
      }
    }),
    seeded,
  );
});

const MIB = 1 << 20;
const repeated = (piece: Buffer) =>
  Buffer.alloc(piece.length * Math.floor(MIB / piece.length), piece);
const list = (count: number) => Buffer.concat([Buffer.of(9, 0), intBytes(count)]);

test.each([
  ['claims two billion items', list(2 ** 31 - 1)],
  ['claims a negative length', list(-1)],
  ['nests without end', repeated(list(1))],
  [
    'hides many false starts behind an unknown type',
    Buffer.concat([Buffer.of(0x70), repeated(Buffer.concat([typed('k'), list(100_000)]))]),
  ],
])('a frame that %s is refused within a bound of its own size', (_, bytes) => {
  const frame = binaryRequest(3, typed('gremlin'), bytes);
  let reads = 0;
  frame.data.subarray = (...range) => {
    const part = Buffer.prototype.subarray.apply(frame.data, range) as Buffer;
    part.readUInt8 = (at = 0) => (reads++, part[at]);
    return part;
  };
  const before = process.memoryUsage().arrayBuffers;
  expect(readRequest(frame)).toMatchObject({ unreadable: expect.any(String), id: ID });
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(MIB);
  expect(reads).toBeGreaterThan(0);
  expect(reads).toBeLessThan(10 * frame.data.length);
});

test('JSON that nests without end, and scripts made to slow a scan, are read to their end', () => {
  expect(readRequest({ data: Buffer.alloc(MIB, '['), binary: false })).toHaveProperty('unreadable');
  for (const piece of ['a', '. ', ' ', "'", '/*', '\\', '"""', 'a.b ']) {
    const { code } = readScript(`x${piece.repeat(MIB / 4)}`);
    expect(freeVariables(code).size).toBeLessThan(3);
  }
});

test("the gateway's own answers are read by the makers' driver, and by the gateway", () => {
  const status = fc.record({
    id: fc.option(fc.uuid()),
    code: fc.constantFrom(204, 407, 499, 596),
    message: text,
  });
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(MAKERS)), status, (mime, given) => {
      const frame = writeStatus(formatOf(mime), given);
      const {
        requestId,
        status: { code, message },
      } = MAKERS[mime].reader.readResponse(frame.data);
      expect({ id: requestId, code, message }).toEqual(given);
      expect(readStatus(frame)).toEqual(given);
    }),
    seeded,
  );
});

test("the gateway's own requests are the makers' bytes in GraphBinary, and are read back in any format", () => {
  fc.assert(
    fc.property(fc.uuid(), text, (id, sasl) => {
      const request = { id, op: 'authentication', processor: '', args: { sasl } };
      const theirs = MAKERS[BINARY].writer.writeRequest({ ...request, requestId: id });
      expect(writeRequest(formatOf(BINARY), request)).toEqual(framed(BINARY, theirs));
      const formats: Format[] = [
        ...Object.keys(MAKERS).map(formatOf),
        { mime: undefined, encoding: 'graphson' },
      ];
      for (const format of formats) {
        expect(readRequest(writeRequest(format, request)) as GremlinRequest).toMatchObject({
          id,
          sasl,
          format,
        });
      }
    }),
    seeded,
  );
});

test('a PLAIN answer gives its user and password, and a Kerberos token none', async () => {
  const driver = new gremlin.driver.auth.PlainTextSaslAuthenticator('ann', 'pä:ß');
  const { sasl } = await driver.evaluateChallenge('');
  expect(basicOfSasl(sasl)).toBe(`Basic ${Buffer.from('ann:pä:ß').toString('base64')}`);
  expect(
    basicOfSasl('YIICXgYJKoZIhvcSAQICAQBuggJNMIICSaADAgEFoQMCAQ6iBwMFACAAAAA='),
  ).toBeUndefined();
});
