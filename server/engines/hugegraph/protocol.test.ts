import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { builtinProtocol } from '../builtin/protocol.ts';
import type { ChangeRoute, Protocol, Route } from '../protocol.ts';
import { gremlinTranslation } from './requests/gremlin.ts';
import { readPath } from './requests/path.ts';
import { jsonReply } from '../json-reply.ts';
import { hugegraphProtocol } from './protocol.ts';

const seeded = { seed: Number(process.env.SEED ?? 1) };
const G = '/graphspaces/s/graphs/g';
const DROP = `?confirm_message=${encodeURIComponent("I'm sure to drop the graph")}`;
const headers = { 'content-type': 'application/json' };

function classify(line: string, body: unknown = {}, protocol: Protocol = hugegraphProtocol) {
  const [method, target] = line.split(' ');
  return protocol.classify(
    { method, target, headers, body: Buffer.from(JSON.stringify(body)) },
    ({ name }) => name === 'known',
  );
}

/** A route in a few words: its kind, its graphs, and what else is true of it. */
function summary(line: string, body?: unknown, protocol?: Protocol) {
  const route = classify(line, body, protocol);
  if (route.kind === 'needsBody') return route.kind;
  if (route.kind === 'refused') return `refused ${route.reply.status}`;
  const graphs = ('graph' in route ? [route.graph] : route.graphs).map(
    ({ space, name }) => `${space}/${name}`,
  );
  const flags = [
    route.provisioner && 'master',
    route.port === 'gremlin' && 'gremlin',
    'read' in route && route.read && 'read',
  ];
  return [route.kind, ...graphs, ...flags.filter(Boolean)].join(' ');
}

test.each([
  [
    { graph: 'new', g: '__g_new' },
    { graph: 'DEFAULT-new', g: '__g_DEFAULT-new' },
  ],
  [
    { graph: 'known', t: 'g' },
    { graph: 'DEFAULT-known', t: 'g' },
  ],
])('the aliases %j are sent as %j', (aliases, sent) => {
  const { body, graphs } = classify('POST /gremlin', { gremlin: '1', aliases }) as Route;
  expect([JSON.parse(String(body)).aliases, graphs.length]).toEqual([sent, 1]);
});

test.each(['# sales\r\nbackend = hstore\r\nnickname=Sales\r\n', '{"nickname":"Sales"}'])(
  'a create in the plain text %j is sent as JSON',
  (text) => {
    const request = {
      method: 'POST',
      target: G,
      headers: { 'content-type': 'text/plain; charset=UTF-8' },
      body: Buffer.from(text),
    };
    const { contentType, body } = hugegraphProtocol.classify(request, () => false) as Route;
    expect([contentType, JSON.parse(String(body))]).toMatchObject([
      'application/json',
      { backend: 'hstore', nickname: 'Sales' },
    ]);
  },
);

describe('through REST /gremlin', () => {
  const route = classify('POST /gremlin', { gremlin: '1', aliases: { g: '__g_s-g' } }) as Route;
  const { body, translation } = route.overRest!();
  const sent = JSON.parse(String(body));
  const [own, other] = [sent.bindings.graphwardenNonce, `graphwarden-${randomUUID()}`];
  const reply = (status: number, content: object) => ({
    status,
    headers: {},
    body: Buffer.from(JSON.stringify(content)),
  });

  test('a request has no aliases', () => {
    expect(sent.aliases).toEqual({});
  });

  test.each([
    [[own, 'secret'], 200],
    [[other, 'secret'], 502],
    [['secret'], 502],
  ])("only the caller's own result is given: %#", (data, status) => {
    const answer = translation!.unwrap!(reply(200, { result: { data } }));
    expect([answer.status, JSON.parse(String(answer.body)).result?.data]).toEqual([
      status,
      status === 200 ? ['secret'] : undefined,
    ]);
  });

  test.each([
    [{ message: 'no', trace: [own] }, 400, false],
    [{ message: 'no', trace: [other] }, 502, false],
    [{ message: 'refCnt: 0' }, 502, false],
    [{ message: 'Could not rebind [g]' }, 502, false],
    [{ message: `Could not rebind [g] ${own}` }, 400, true],
  ])(
    "only the caller's own error is given, or is a reason to try again: %#",
    (error, status, again) => {
      expect([
        translation!.translate(reply(400, error)).status,
        translation!.unbound(reply(400, error)),
      ]).toEqual([status, again]);
    },
  );
});

test.each([
  ['GET /', 'other read'],
  ['GET /versions', 'other read'],
  ['POST /auth/login', 'other'],
  ['POST /graphspaces', 'other master'],
  ['GET /graphspaces/s/graphs', 'other read'],
  ['PUT /graphspaces/s/graphs/manage', 'other master'],
  [`GET ${G}`, 'describe s/g read'],
  [`POST ${G}`, 'create s/g master'],
  [`DELETE ${G}${DROP}`, 'drop s/g master'],
  [`DELETE ${G}?confirm_message=I'm+sure+to+drop+the+graph`, 'drop s/g master'],
  [`DELETE ${G}`, 'refused 400'],
  [`GET ${G}/schema/propertykeys`, 'data s/g read'],
  [`PUT ${G}/schema/vertexlabels/v?action=append`, 'schema s/g master'],
  [`DELETE ${G}/clear`, 'schema s/g master'],
  [`PUT ${G}/jobs/rebuild/indexlabels/i`, 'schema s/g master'],
  [`POST ${G}/jobs/gremlin`, 'task s/g master'],
  [`GET ${G}/tasks/1`, 'task s/g master read'],
  [`PUT ${G}/mode`, 'schema s/g master'],
  ['GET /graphspaces/s/graphs/profile', 'other read'],
  ['GET /graphspaces/s/graphs/default', 'other read'],
  [`POST ${G}/graph/vertices/batch`, 'data s/g'],
  [`GET ${G}/cypher?cypher=CREATE`, 'script s/g'],
  [`GET ${G}/a_route_of_the_future`, 'data s/g read'],
  ['GET /gremlin?gremlin=1&aliases.g=__g_s-g', 'script s/g gremlin'],
  ['PUT /gremlin', 'refused 405'],
  ['POST /graphs/g', 'create DEFAULT/g master'],
  ['POST /graphspaces/s/graphs/Upper', 'refused 400'],
  ['POST /graphspaces/s/graphs/g%2Fschema%2Fpropertykeys', 'refused 400'],
  [`POST ${G}/%2573chema/propertykeys`, 'refused 400'],
  [`POST ${G}/graph/../schema/propertykeys`, 'refused 400'],
  [`POST ${G}/graph/%2e%2E;x/schema/propertykeys`, 'refused 400'],
  ['POST /graphs%2Fg', 'refused 400'],
  ['POST /x/..%2F..%2F..%2Fgremlin', 'refused 400'],
  ['POST /;x/gremlin', 'refused 400'],
  ['POST /\\gremlin', 'refused 400'],
  ['POST /gremlin#x', 'refused 400'],
  ['POST http://localhost/gremlin', 'refused 400'],
])('%s is %s', (line, expected) => {
  expect(summary(line)).toBe(expected);
});

test.each([
  [`POST ${G}`, 'other'],
  [`DELETE ${G}${DROP}`, 'other'],
  [`POST ${G}/schema/propertykeys`, 'schema s/g master'],
  ['POST /gremlin', 'other'],
  ['GET /graphs/g', 'describe DEFAULT/g read'],
])('on the built-in engine %s is %s', (line, expected) => {
  expect(summary(line, {}, builtinProtocol)).toBe(expected);
});

test("users' text in a path and a query is sent as it came", () => {
  const rest = '/graph/vertices/%221:a%2Fb;c%25%22?properties=%7B%7D&x=/../';
  expect(classify(`GET /graphs/g${rest}`)).toMatchObject({
    target: `/graphspaces/DEFAULT/graphs/g${rest}`,
  });
});

describe('for any path', () => {
  const disguised = (word: string) =>
    fc
      .tuple(
        fc.constantFrom('/', '//', '///'),
        fc.array(fc.boolean(), { minLength: word.length, maxLength: word.length }),
        fc.constantFrom('', ';', ';a=b', ';a=%2F;c'),
      )
      .map(
        ([slash, escape, matrix]) =>
          slash +
          [...word]
            .map((letter, at) => (escape[at] ? `%${letter.charCodeAt(0).toString(16)}` : letter))
            .join('') +
          matrix,
      );

  test.each(['/gremlin', G, `${G}/schema`, `${G}/clear`, `${G}/jobs/rebuild`, '/graphs/g/schema'])(
    'no disguise of %s changes its route',
    (path) => {
      fc.assert(
        fc.property(fc.tuple(...path.slice(1).split('/').map(disguised)), (segments) => {
          expect(JSON.stringify(classify(`POST ${segments.join('')}`))).toBe(
            JSON.stringify(classify(`POST ${path}`)),
          );
        }),
        seeded,
      );
    },
  );

  test('what is sent classifies alike, and never is REST /gremlin', () => {
    const piece = fc.constantFrom(
      ...'/ / / / graphspaces graphs gremlin schema s g . .. ; % %2f %2e %25 %67remlin \\ ? #'.split(
        ' ',
      ),
    );
    fc.assert(
      fc.property(
        fc.constantFrom('GET', 'POST', 'PUT', 'DELETE'),
        fc.array(piece, { maxLength: 14, size: 'max' }),
        (method, pieces) => {
          const route = classify(`${method} /${pieces.join('')}`);
          if (!('port' in route) || route.port === 'gremlin') return;
          expect(JSON.stringify(classify(`${method} ${route.target}`))).toBe(JSON.stringify(route));
          const asEngineMightRead = new URL(
            unescape(route.target.split('?')[0]).replace(/;[^/]*/g, ''),
            'http://engine',
          );
          expect(asEngineMightRead.pathname).not.toMatch(/^\/+gremlin(\/|$)/);
        },
      ),
      { ...seeded, numRuns: 20_000 },
    );
  });

  test('a path is read alike whether or not it is already in form', () => {
    const piece = fc.constantFrom(
      ...'/ / /a /a /jobs a - . .. ; % %2e %2E %2f \\ " ? # \x7f é ā \n \t'.split(' '),
      ' ',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 7 }), (pieces) => {
        const target = `${G}/graph${pieces.join('')}`;
        expect(readPath(target)).toEqual(readPath(`/${target}`));
      }),
      { ...seeded, numRuns: 20_000 },
    );
  });

  test('classifying never throws', () => {
    fc.assert(
      fc.property(
        fc.constantFrom('', '/', '/gremlin?', `${G}?`, `${G}/`),
        fc.string({ unit: 'binary' }),
        fc.jsonValue(),
        (start, rest, json) => {
          const body = Buffer.from(JSON.stringify(json));
          expect(
            hugegraphProtocol.classify({ method: 'POST', target: start + rest, headers, body })
              .kind,
          ).not.toBe('needsBody');
        },
      ),
      { ...seeded, numRuns: 2000 },
    );
  });
});

describe('a script', () => {
  const aliases = { graph: 's-g', g: '__g_s-g' };

  test.each([
    [{ gremlin: 'g.V()', aliases }, 'script s/g gremlin'],
    [{ gremlin: 'g.V()', aliases: { ...aliases, h: '__g_s-h' } }, 'script s/g s/h gremlin'],
    [{ gremlin: '1', aliases: { g: '__g_nospace', h: 7 } }, 'script DEFAULT/nospace gremlin'],
    ['not an object', 'script gremlin'],
    [{ gremlin: 'graph.schema().getPropertyKeys()', aliases }, 'script s/g gremlin'],
    [
      { gremlin: 's = graph.schema(); s.propertyKey("a").asText().create()', aliases },
      'schema s/g master gremlin',
    ],
    [
      {
        gremlin: '1',
        aliases: Object.fromEntries(Array.from({ length: 17 }, (_, n) => [n, `s-g${n}`])),
      },
      'refused 400',
    ],
  ])('%j is %s', (body, expected) => {
    expect(summary('POST /gremlin', body)).toBe(expected);
  });

  test('is read before it is classified, and must be JSON', () => {
    const request = { method: 'POST', target: '/gremlin', headers };
    expect(hugegraphProtocol.classify(request)).toEqual({ kind: 'needsBody' });
    expect(hugegraphProtocol.classify({ ...request, headers: {} })).toMatchObject({
      reply: { status: 415 },
    });
  });

  test.each([
    ['groovy.lang.MissingPropertyException', 400],
    ['java.lang.SecurityException', 403],
    ['java.lang.ArithmeticException', 500],
  ])('that throws %s is answered with %i', (exception, status) => {
    const error = {
      message: 'no',
      'Exception-Class': exception,
      exceptions: ['a', 'b'],
      stackTrace: 'x\ny',
    };
    const reply = gremlinTranslation.translate(jsonReply(500, error));
    expect(reply.status).toBe(status);
    expect(JSON.parse(String(reply.body))).toEqual({
      exception,
      message: 'no',
      cause: '[a, b]',
      trace: ['x', 'y'],
    });
  });

  test('that throws the words of an unbound alias has run all the same', () => {
    const message = 'Could not rebind [g] to [x]';
    expect(gremlinTranslation.unbound(jsonReply(400, { message }))).toBe(true);
    expect(gremlinTranslation.unbound(jsonReply(500, { message }))).toBe(false);
    expect(gremlinTranslation.unbound(jsonReply(400, { message, 'Exception-Class': 'E' }))).toBe(
      false,
    );
  });
});

describe('a create', () => {
  const sent = (line: string, body: object) =>
    JSON.parse(String((classify(line, body) as Route).body));

  test("gains a nickname, and keeps the caller's own", () => {
    expect(sent(`POST ${G}`, {})).toMatchObject({
      nickname: 'g',
      'task.scheduler_type': 'distributed',
    });
    expect(sent(`POST ${G}`, { nickname: 'mine' }).nickname).toBe('mine');
  });

  test('that clones needs its source ready', () => {
    const target = `${G}?clone_graph_name=source`;
    expect(classify(`POST ${target}`)).toMatchObject({
      target,
      graphs: [{ space: 's', name: 'source' }],
    });
  });

  test.each([
    [[], 'body: must be a JSON object'],
    [{ backend: null }, 'body.backend: must be text'],
  ])('with the body %j is refused', (body, words) => {
    const route = classify(`POST ${G}`, body);
    expect(route.kind === 'refused' && String(route.reply.body)).toContain(words);
  });

  test.each([
    [201, {}, 'applied'],
    [401, {}, 'notRun'],
    [400, { exception: 'class org.apache.hugegraph.exception.ExistedException' }, 'notRun'],
    [400, { exception: 'class java.lang.IllegalArgumentException' }, 'refused'],
    [500, {}, 'refused'],
  ])('answered %i %j is %s', (status, body, outcome) => {
    expect(
      hugegraphProtocol.outcome(classify(`POST ${G}`) as ChangeRoute, jsonReply(status, body)),
    ).toBe(outcome);
  });
});

test('only a schema write that has a real task is followed', () => {
  const route = classify(`POST ${G}/schema/indexlabels`) as ChangeRoute;
  expect(hugegraphProtocol.taskOf(route, jsonReply(202, { task_id: 7 }))).toBe(`${G}/tasks/7`);
  expect(hugegraphProtocol.taskOf(route, jsonReply(202, { task_id: 0 }))).toBeUndefined();
});

test.each([
  ['POST /graphs/g/graph/vertices/batch', '', true],
  ['DELETE /graphs/g/graph/edges/e', '', true],
  ['PUT /graphs/g/variables/v', '', true],
  ['GET /graphs/g/graph/vertices', '', false],
  ['POST /graphs/g/traversers/paths', '', false],
  ['PUT /graphs/g/compact', '', false],
  ['GET /graphs/g/cypher?cypher=MATCH+(n)+set+n.a+=+1', '', true],
  ['GET /graphs/g/cypher?cypher=MATCH+(n{a:"set"})+RETURN+n', '', false],
  ['POST /gremlin', `rows = ['${'x'.repeat(20_000)}']; rows.each { g.addV(it).next() }`, true],
  ['POST /gremlin', "g.V(1).property(single, 'a', 1)", true],
  ['POST /gremlin', 'g.E().drop()', true],
  ['POST /gremlin', "g.V().has('a', 'drop').next().property('a').value()", false],
  ['POST /gremlin', "graph.schema().indexLabel('a').remove()", false],
])('%#: whether a late success of %s is distrusted', (line, gremlin, distrusted) => {
  const body = gremlin && Buffer.from(JSON.stringify({ gremlin, aliases: { graph: 's-g' } }));
  const [method, target] = line.split(' ');
  const request = { method, target, headers, body: body || undefined };
  const { distrust } = hugegraphProtocol.classify(request, () => true) as Route;
  expect([9000, 10_000].map((ms) => !!distrust?.(ms))).toEqual([false, distrusted]);
});
