import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { startScene } from '../../../e2e/support/scene.ts';
import { resultOf, runnerOf } from '../../contract/operation.ts';
import type { GraphSchema } from '../../contract/schema/schema.ts';
import { schemaAfter } from './advance.ts';
import { beginChanges, planGraphs } from './apply.ts';
import { beginCreate, beginSchemaChange } from './begin.ts';
import { cancelOperation } from './indexes.ts';

const index = (property: string) => ({
  on: 'v',
  kind: 'secondary' as const,
  properties: [property],
});
const LABELS: GraphSchema = {
  properties: { a: 'text', b: 'text' },
  vertices: { v: { properties: ['a', 'b'] } },
};
const BEFORE = {
  ...LABELS,
  vertices: { ...LABELS.vertices, gone: {} },
  indexes: { old: index('a') },
};

/** An apply that adds an index, and removes another and a label, up to the start of the build. */
function applying() {
  const s = startScene(['master'], 'hugegraph');
  const open = () => [...s.state.openOperations.values()];
  /** Lets the operation that has an agent take its step. Gives what that was. */
  function run(schema = s.graph().schema!, operation = open().findLast(runnerOf)!) {
    s.step({ step: 'start' }, operation);
    s.step({ step: 'done', proof: { schema, fingerprint: randomUUID() } }, operation);
    for (const id of ['master', 'worker']) s.report(id, s.graph().fingerprint!, { schema: null });
    const about = operation.index ?? operation.change?.index;
    return about ? `${about.step} ${about.name}` : operation.change?.remove?.[0].name;
  }
  s.decide((draft) => beginCreate(draft, s.name, randomUUID(), {}));
  run(BEFORE);
  const declared = { ...s.name, schema: { ...LABELS, indexes: { fresh: index('b') } } };
  s.decide((draft) => beginChanges(draft, planGraphs(draft.state, [declared], true)[0]));
  run({
    ...BEFORE,
    unfinished: { fresh: { section: 'indexes', disabled: false, index: index('b') } },
  });
  const toEnd = () => {
    const steps = [];
    while (open().length) steps.push(run());
    return steps;
  };
  return { s, run, toEnd, build: open().find(({ index }) => index?.name === 'fresh')! };
}

test('nothing is removed until the new index is enabled, and data goes last', () => {
  expect(applying().toEnd()).toEqual([
    ...['registering', 'filling', 'enabling'].map((step) => `${step} fresh`),
    ...['disabling', 'emptying', 'removing'].map((step) => `${step} old`),
    'gone',
  ]);
});

test('a build that is cancelled is taken away, and what was to follow it is not run', () => {
  const { s, toEnd, build } = applying();
  s.decide((draft) => cancelOperation(draft, build));
  expect(toEnd().slice(1)).toEqual(
    ['stopping', 'disabling', 'emptying', 'removing'].map((step) => `${step} fresh`),
  );
  expect(
    [...s.state.operations.values()].filter((one) => resultOf(one)?.outcome === 'cancelled'),
  ).toHaveLength(3);
});

test('an index cannot change while it is being built', () => {
  const { s } = applying();
  const change = (property: string) => () =>
    schemaAfter(s.draft(), s.graph(), {
      patch: { indexes: { fresh: index(property) } },
      basedOn: null,
    });
  expect(change('a')).toThrow('schema.indexes.fresh: is being built');
  expect(change('b')).not.toThrow();
});

test('neither a build nor what awaits it holds up another change', () => {
  const { s, run, build } = applying();
  const change = s.decide((draft) =>
    beginSchemaChange(draft, s.name, { patch: { properties: { c: 'int' } }, basedOn: null }, 1000),
  );
  run(undefined, s.latest(change));
  expect(s.latest(change).status).toMatchObject({ state: 'ended', outcome: 'done' });
  expect(resultOf(s.latest(build))).toBeUndefined();
});
