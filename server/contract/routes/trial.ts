import { z } from 'zod';
import { text } from '../names.ts';
import { GRAPH, ofGraph } from '../api/route.ts';
import type { Route } from '../api/route.ts';
import { INDEX, ofIndex } from './indexes.ts';

/** The two calls that the dashboard makes as a graph client. Values are text, so that longs keep their digits. */
export const trialRoutes = {
  addVertex: {
    method: 'POST',
    path: `${GRAPH}/vertices`,
    summary: 'Add one vertex through a gateway, to try a graph out',
    role: 'operator',
    params: ofGraph,
    body: z.strictObject({
      label: text(1000).min(1),
      properties: z
        .record(text(1000), text(10_000))
        .describe('Numbers, booleans, lists and sets are written as JSON.'),
    }),
    response: z.object({
      id: z.string(),
      notice: z.string().nullable().describe('Why a direct write is not yet searchable.'),
    }),
    statuses: [201],
  },
  searchIndex: {
    method: 'GET',
    path: `${INDEX}/matches`,
    summary: 'Get the first matches of some words through a gateway, to try an index out',
    role: 'operator',
    params: ofIndex,
    query: z.strictObject({ text: text(200).optional() }),
    response: z.object({
      matches: z.array(
        z.object({
          id: z.string(),
          label: z.string(),
          properties: z.record(z.string(), z.string()),
        }),
      ),
      more: z.boolean(),
    }),
  },
} as const satisfies Record<string, Route>;
