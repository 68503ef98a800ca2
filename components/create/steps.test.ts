import { expect, test } from 'vitest';
import type { EventSummary } from '../../server/contract/event.ts';
import { stepsOf } from './steps.ts';

const steps = (types: string) =>
  stepsOf(
    types
      .split(' ')
      .map((type, revision) => ({ type: `graph.${type}`, revision, at: '' }) as EventSummary),
  );

test.each([
  ['reserved assigned', 'reserve:done prepare:running publish:waiting bind:waiting'],
  ['reserved published', 'reserve:done prepare:done publish:done bind:running'],
  ['reserved published ready', 'reserve:done prepare:done publish:done bind:done'],
  ['reserved failed', 'reserve:done prepare:failed rollBack:running'],
  ['reserved failed deleted rolledBack', 'reserve:done prepare:failed rollBack:done'],
])('after %s', (types, expected) => {
  expect(
    steps(types)
      .map(({ name, state }) => `${name}:${state}`)
      .join(' '),
  ).toBe(expected);
});

test('later work on the graph is not part of preparing it', () => {
  const [, prepare] = steps('reserved assigned assigned published ready schemaChanging assigned');
  expect(prepare!.events.map(({ revision }) => revision)).toEqual([1, 2]);
});
