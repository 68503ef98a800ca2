import { z } from 'zod';
import type { Follow, FollowedIndexes, LogPage, TouchedPage } from '../../follow.ts';
import { LogSettings } from './settings.ts';
import { script } from '../client/script.ts';
import type { Servers } from '../client/servers.ts';

const TRANSACTIONS = script('indexes/mixed', 'log/page', 'log/transactions');
const TOUCHED = script('indexes/mixed', 'log/page', 'log/touched');

const DEADLINE_MS = 20_000;
/** So many fit in a request. */
const TIMES_AT_ONCE = 2000;

const transactionsPage = z.object({
  until: z.int(),
  transactions: z.array(z.tuple([z.int(), z.int().nullable()])),
});
const touchedPage = z.object({
  elements: z.array(z.array(z.string())),
  next: z.object({ at: z.int(), skip: z.int() }).nullable(),
});

function graphOf([first]: FollowedIndexes): string {
  if (!first) throw new Error('A log is read for at least one index.');
  return first.definition.engine.graph;
}

/** Reads JanusGraph's write-ahead log by scripts. `life` ends the questions about settings, which outlast the calls that start them. */
export function janusgraphFollow(servers: Pick<Servers, 'all' | 'run'>, life: AbortSignal): Follow {
  const settings = new LogSettings(servers, life);
  return {
    terms: (indexes, now) => settings.termsOf(graphOf(indexes), now),

    async transactions(indexes, { from, to }, signal): Promise<LogPage> {
      const graph = graphOf(indexes);
      const input = { graph, start: from, end: to };
      const options = { signal, deadlineMs: DEADLINE_MS };
      const page = await servers.run(graph, TRANSACTIONS, input, transactionsPage, options);
      return {
        until: page.until,
        // After a clock has stepped back, the settling would be in some pages and not in others.
        transactions: page.transactions.map(([at, end]) => ({
          at,
          settledAt: end !== null && end >= at ? end : null,
        })),
      };
    },

    async touched(indexes, times, { at, skip }, signal): Promise<TouchedPage> {
      const graph = graphOf(indexes);
      const left = times.filter((time) => time >= at);
      const stores = indexes.map(({ definition }) => definition.engine.store);
      const offsets = left.slice(0, TIMES_AT_ONCE).map((time) => time - at);
      const input = { graph, stores, start: at, skip, offsets };
      const options = { signal, deadlineMs: DEADLINE_MS };
      const { elements, next } = await servers.run(graph, TOUCHED, input, touchedPage, options);
      const rest = left[TIMES_AT_ONCE];
      return { elements, next: next ?? (rest === undefined ? null : { at: rest, skip: 0 }) };
    },
  };
}
