import fc from 'fast-check';
import gremlin from 'gremlin';
import { expect, test } from 'vitest';
import { shapeOf } from '../engines/hugegraph/requests/shape.ts';
import { bounded, mayWrite } from './console-script.ts';
import { deadlineIn, frameWithDeadline, scriptWithDeadline } from './deadline.ts';
import { readRequest, withScript } from './request.ts';
import type { GremlinRequest } from './request.ts';
import { shapeOfScript } from './shape.ts';

const { structure, process: steps } = gremlin as any;
const { P, statics: __ } = steps;

test.each([
  ['g.V( 42L ).has(\'name\', "Ada")\n  .out() // secret', 'g.V(?).has(?,?).out()'],
  ['g.V(1, 2, 3, 4, -5).limit(1e-3)', 'g.V(?,?,?,…).limit(?)'],
  ['x1 = a / b; y =~ /secret/', 'x1 = a / b; y =~ ?'],
  ['f("""a "secret" b""", $/secret/$, true)', 'f(?,?,?)'],
  ['f("${ join("secret") }").g()', 'f(?'],
  ['f("a ${b} secret").g(/* secret */ 0xff)', 'f(?).g(?)'],
  ["f('never closed secret", 'f(?'],
  [
    "MATCH (n:person {name: 'Ada'}) WHERE n.age > 30 RETURN n",
    'MATCH (n:person {name: ?}) WHERE n.age > ? RETURN n',
  ],
])('the shape of %s', (script, shape) => expect(shapeOfScript(script)).toBe(shape));

test('no text and no number changes a shape', () => {
  const quotings = [
    (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`,
    (text: string) => `"${text.replace(/["\\$]/g, '\\$&')}"`,
    (text: string) => `'''${text.replace(/['\\]/g, '\\$&')}'''`,
  ];
  const text = fc.string({ unit: fc.constantFrom(...'ab\'"\\/*${}\n 1é') });
  fc.assert(
    fc.property(
      text,
      fc.constantFrom(...quotings),
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      (value, quote, number) => {
        expect(shapeOfScript(`g.V(${number}).has(${quote(value)}).out()`)).toBe(
          'g.V(?).has(?).out()',
        );
      },
    ),
    { seed: 16, numRuns: 500 },
  );
});

const GRAPHSON = 'application/vnd.gremlin-v3.0+json';
const GRAPHBINARY = 'application/vnd.graphbinary-v1.0';

/** As the makers' driver writes it. */
function frameOf(mimeType: string, args: object) {
  const { _writer: writer } = new (gremlin.driver as any).Client('ws://127.0.0.1:1', { mimeType })
    ._connection;
  const request = {
    requestId: '00000000-0000-4000-8000-000000000000',
    op: 'bytecode',
    processor: 'traversal',
    args,
  };
  const data = Buffer.concat([
    Buffer.of(mimeType.length),
    Buffer.from(mimeType),
    writer.writeRequest(request),
  ]);
  return { data, binary: true };
}

test.each([GRAPHSON, GRAPHBINARY])(
  'bytecode in %s has a shape, and takes a deadline in place of its own',
  (mimeType) => {
    const g = new structure.Graph().traversal().withSack(7);
    const { bytecode } = g.V(1, 2, 3, 4).has('age', P.gt(30)).repeat(__.out('knows')).times(2);
    const frame = frameOf(mimeType, {
      gremlin: bytecode,
      evaluationTimeout: 60_000,
      aliases: { g: 'people' },
    });
    const request = readRequest(frame) as GremlinRequest;
    expect(request).toMatchObject({
      steps: 'g.withSack(?).V(?,?,?,…).has(?,gt(?)).repeat(__.out(?)).times(?)',
      evaluationTimeout: 60_000,
    });
    expect(readRequest(frameWithDeadline(frame, request.format, 2000))).toEqual({
      ...request,
      evaluationTimeout: 2000,
    });
  },
);

test.each([GRAPHSON, GRAPHBINARY])(
  'in %s a script is exchanged, and no value that equals it',
  (mimeType) => {
    const { data } = frameOf(mimeType, { aliases: { g: 'g' }, gremlin: 'g' });
    expect(readRequest({ data: withScript(data, 'g', 'h'), binary: true })).toMatchObject({
      script: 'h',
      aliases: new Map([['g', 'g']]),
    });
  },
);

test("a script's own deadlines add up, as on the server", () => {
  expect(deadlineIn('g.V()')).toBeUndefined();
  expect(deadlineIn(scriptWithDeadline('g.with( "evaluationTimeout", 500L ).V()', 2000))).toBe(
    2500,
  );
});

test.each([
  ['GET', '/graphs/shop/graph/vertices/%221:Ada%22', 'GET G/graph/vertices/?'],
  [
    'GET',
    '/graphs/shop/traversers/kout?source=1&max_depth=9&Ada=1',
    'GET G/traversers/kout (max_depth, source)',
  ],
  ['GET', '/graphs/shop/Ada', 'GET G/?'],
  ['DELETE', '/graphspaces/tenant/auth/users/ada', 'DELETE /graphspaces/?/auth/users/?'],
  ['GET', '/graphs/shop/cypher?cypher=RETURN+%27Ada%27', 'RETURN ?'],
])('the shape of %s %s', (method, target, shape) =>
  expect(shapeOf({ method, target, headers: {} })).toBe(shape),
);

test.each([
  ['g.V().out() // all', true, false],
  ["g.V().has('a', 'addV(').values('set')", true, false],
  ['g.V().count().next()', false, false],
  ['x = 1\ng.V(x)', false, false],
  ["g.addV('person')", false, true],
  ['MATCH (n) DETACH DELETE n', false, true],
])('the console limits %s: %s; and takes it for a write: %s', (script, limited, writes) => {
  expect([bounded(script, 1000).endsWith('.limit(201)'), mayWrite(script)]).toEqual([
    limited,
    writes,
  ]);
});
