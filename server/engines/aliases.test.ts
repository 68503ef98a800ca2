import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hugegraphProtocol } from './hugegraph/protocol.ts';
import { janusgraphProtocol } from './janusgraph/protocol.ts';
import type { ClientRequest, Route } from './protocol.ts';

// Each request is written from the aliases that Gremlin Server will find in it, in any way that it reads alike.
const seeded = { seed: Number(process.env.SEED ?? 1), numRuns: 500 };
const GRAPHS = ['a', 'b', 'a_b', 'a.b-c', 'decoy'];
const headers = { 'content-type': 'application/json' };

/** `text`, with any of its characters escaped, and all that must be. */
const spelled = (text: string, escape: (hex: string) => string) =>
  fc
    .array(fc.boolean(), { minLength: text.length, maxLength: text.length })
    .map((escaped) =>
      [...text]
        .map((letter, at) =>
          escaped[at] || /[^\w.-]/.test(letter)
            ? escape(letter.charCodeAt(0).toString(16))
            : letter,
        )
        .join(''),
    );
const inUrl = (text: string) => spelled(text, (hex) => `%${hex}`);
const inJson = (text: string) => spelled(text, (hex) => `\\u00${hex}`).map((word) => `"${word}"`);

type Pair = [alias: string, target: string];

/** Of a repeated parameter the server takes the first, and `;` separates as `&` does. */
function asGet(aliases: Pair[], decoy: string): fc.Arbitrary<ClientRequest> {
  const parameters = [
    ['gremlin', `'&aliases.x=${decoy}'`],
    ['bindings.aliases.x', decoy],
    ...aliases.map(([alias, target]) => [`aliases.${alias}`, target]),
    ...aliases.map(([alias]) => [`aliases.${alias}`, decoy]),
  ].map(([name, value]) =>
    fc
      .tuple(inUrl(name), inUrl(value), fc.constantFrom('&', ';', '&&'))
      .map(([name, value, separator]) => `${name}=${value}${separator}`),
  );
  const starts = fc.constantFrom('', '&', `?aliases.x=${decoy}&`);
  return fc
    .tuple(starts, ...parameters)
    .map((parts) => ({ method: 'GET', target: `/gremlin?${parts.join('')}`, headers: {} }));
}

/** Of a repeated key the server takes the last, and it ignores the query string. */
function asPost(aliases: Pair[], decoy: string): fc.Arbitrary<ClientRequest> {
  const entries = [...aliases.map(([alias]) => [alias, decoy]), ...aliases].map((pair) =>
    fc.tuple(...pair.map(inJson)).map((words) => words.join(' :\n')),
  );
  const decoys = `{"x":"${decoy}"}`;
  return fc.tuple(inJson('aliases'), ...entries).map(([key, ...pairs]) => ({
    method: 'POST',
    target: `/gremlin?aliases.x=${decoy}`,
    headers,
    body: Buffer.from(
      ` {"aliases":${decoys},"gremlin":"1",${key}:{${pairs.join()}},"bindings":{"aliases":${decoys}}}`,
    ),
  }));
}

describe.each([
  ['HugeGraph', hugegraphProtocol, (name: string) => [`DEFAULT-${name}`, `__g_DEFAULT-${name}`]],
  ['JanusGraph', janusgraphProtocol, (name: string) => [name, `${name}_traversal`]],
])('%s', (_, protocol, targetsOf) => {
  const classify = (request: ClientRequest) =>
    protocol.classify(request, ({ name }) => GRAPHS.includes(name)) as Route;
  const [decoy] = targetsOf('decoy');
  const choices = fc.uniqueArray(
    fc.record({
      alias: fc.constantFrom('g', 'graph', 't.u', 'a=b', '__proto__', 'constructor'),
      graph: fc.constantFrom(...GRAPHS.slice(0, -1)),
      form: fc.nat(1),
    }),
    { selector: ({ alias }) => alias },
  );

  test.each([
    ['GET', asGet],
    ['POST', asPost],
  ])('a %s goes to the graphs that the engine will bind, and to no other', (_, write) => {
    const cases = choices.chain((chosen) => {
      const aliases = chosen.map(({ alias, graph, form }): Pair => [alias, targetsOf(graph)[form]]);
      return fc.tuple(fc.constant(chosen), write(aliases, decoy));
    });
    fc.assert(
      fc.property(cases, ([chosen, request]) => {
        const route = classify(request);
        expect(route.graphs.map(({ name }) => name).sort()).toEqual(
          [...new Set(chosen.map(({ graph }) => graph))].sort(),
        );
        expect(route.body).toBeUndefined();
        if (request.method === 'GET')
          expect(route.target.replace(/^[^?]*/, '')).toBe(request.target.replace(/^[^?]*/, ''));
      }),
      seeded,
    );
  });

  test.each(['/gremlin?gremlin=1#&', '/gremlin#?gremlin=1&'])('%s hides what follows', (start) => {
    const route = classify({ method: 'GET', target: `${start}aliases.g=${decoy}`, headers: {} });
    expect(route.graphs ?? []).toEqual([]);
  });
});
