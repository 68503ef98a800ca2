import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WINDOW_MS } from '../../contract/queries/requests.ts';
import { QueryReporter } from './reporter.ts';

test('figures that no coordinator took are kept while no worker runs, and are sent later', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const sent: string[] = [];
  let away = true;
  const api = {
    async reportQueries({ body }: any) {
      if (away) throw new Error('No coordinator answers.');
      if (body.window) sent.push(...body.window.digests);
      return { stop: [] };
    },
  };
  const ended = [{ digests: ['first'] }];
  const books: any = { list: async () => [], takeEnded: async () => ended.splice(0) };
  const halting = new AbortController();
  const member: any = { api, log: pino({ enabled: false }), halt: halting.signal };
  const running = new QueryReporter(member, books, 2).run();

  await vi.advanceTimersByTimeAsync(10 * WINDOW_MS);
  expect([ended, sent]).toEqual([[], []]);
  away = false;
  halting.abort();
  await running;
  expect(sent).toEqual(['first']);
});
