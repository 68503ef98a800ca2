import { z } from 'zod';
import { deadLetter, indexSample, indexState, indexView } from '../indexes/status.ts';
import { limits } from '../limits.ts';
import { graphName, spaceName, text, timestamp } from '../names.ts';
import { anyOf, CLUSTER, GRAPH, inCluster, ofGraph, pageOf, pageQuery } from '../api/route.ts';
import type { Route } from '../api/route.ts';
import { schemaName } from '../schema/schema.ts';
import { indexMode } from '../schema/spec.ts';

export const INDEX = `${GRAPH}/indexes/:index`;
export const ofIndex = ofGraph.extend({ index: schemaName });

const control = { method: 'POST', role: 'operator', params: ofIndex, response: indexView } as const;

export const indexRoutes = {
  listIndexes: {
    method: 'GET',
    path: `${CLUSTER}/indexes`,
    summary: "List a cluster's search indexes",
    role: 'viewer',
    params: inCluster,
    query: pageQuery.extend({
      space: spaceName.optional(),
      name: graphName.optional().describe('A graph name.'),
      state: anyOf(indexState.options).optional(),
      search: text(100).optional().describe("Part of the index's or the graph's name."),
      sort: z
        .enum(['name', 'trouble'])
        .default('name')
        .describe('`trouble` puts the worst state first.'),
    }),
    response: pageOf(indexView),
  },
  getIndex: {
    method: 'GET',
    path: INDEX,
    summary: 'Get a search index with its status',
    description:
      'Rates count elements over the last 4 s. While it is `unprotected`, `backlog` is only a lower bound.',
    role: 'viewer',
    params: ofIndex,
    response: indexView,
  },
  getIndexSamples: {
    method: 'GET',
    path: `${INDEX}/samples`,
    summary: "Get the last hour of an index's figures. An idle index has no samples",
    description:
      'A sample is kept every 2 s, or up to every 10 s while a very large backlog drains.',
    role: 'viewer',
    params: ofIndex,
    response: z.object({ at: timestamp, samples: z.array(indexSample) }),
  },
  listDeadLetters: {
    method: 'GET',
    path: `${INDEX}/dead-letters`,
    summary: 'List the elements that an index refused',
    role: 'viewer',
    params: ofIndex,
    query: pageQuery,
    response: pageOf(deadLetter),
  },
  retryIndex: {
    ...control,
    repeat: 'always',
    path: `${INDEX}/retry`,
    summary: 'Queue dead letters again: all, or those of the given elements',
    body: z
      .strictObject({ elements: z.array(text(10_000)).min(1).max(limits.pageSize).optional() })
      .optional(),
    response: z.object({ retried: z.int() }),
  },
  pauseIndex: {
    ...control,
    repeat: 'always',
    path: `${INDEX}/pause`,
    summary: 'Stop writing documents. Writes to the graph are still queued',
  },
  resumeIndex: {
    ...control,
    repeat: 'always',
    path: `${INDEX}/resume`,
    summary: 'Write documents again',
  },
  setIndexMode: {
    ...control,
    repeat: 'always',
    method: 'PUT',
    path: `${INDEX}/mode`,
    summary: 'Choose whether writes wait for an index',
    description:
      "`deferred` answers 422 with the reason, which is also the index's `whyNotDeferred`, while it is not safe.",
    body: z.strictObject({ mode: indexMode }),
  },
  protectIndex: {
    ...control,
    repeat: 'always',
    path: `${INDEX}/protect`,
    summary: "Have the engine's log turned on for an index's graph, on every server",
    statuses: [202],
  },
  verifyIndex: {
    ...control,
    path: `${INDEX}/verify`,
    summary: 'Begin to compare an index with its graph',
    description:
      "It joins one that is under way, and the index's `verify` has the result. A difference counts only if two more reads show it, with nothing queued for the element. The others are `unjudged`.",
    statuses: [202],
  },
  repairIndex: {
    ...control,
    path: `${INDEX}/repair`,
    summary: 'Begin to compare an index with its graph, and queue what differs, orphans too',
    statuses: [202],
  },
} as const satisfies Record<string, Route>;
