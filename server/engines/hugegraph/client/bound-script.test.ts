import { expect, it, vi } from 'vitest';
import { runWhenBound } from './bound-script.ts';
import { failureOfAnswer } from './failures.ts';

const subject = { graph: { space: 'DEFAULT', name: 'g' } };
const { signal } = new AbortController();

it.each([
  ['runs a script once REST has reached PD', 404, "property key 'x' does not exist", 1],
  [
    'runs none while PD is away, lest the server reconnect in its sandbox',
    500,
    'PD unreachable',
    0,
  ],
])('%s', async (_, status, message, runs) => {
  const touch = () => Promise.reject(failureOfAnswer(status, { message }, false));
  const gremlin = vi.fn(async () => []);
  const outcome = await runWhenBound({ touch, gremlin } as never, '', subject, signal).catch(
    ({ failure }) => failure,
  );
  expect([outcome, gremlin.mock.calls.length]).toEqual([runs ? true : 'unavailable', runs]);
});
