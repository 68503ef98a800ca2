import { z } from 'zod';
import { limits } from '../limits.ts';
import { memberId, text } from '../names.ts';

const LANGUAGES = ['gremlin', 'cypher', 'label'] as const;
export type Language = (typeof LANGUAGES)[number];

export const question = z.strictObject({
  language: z
    .enum([...LANGUAGES, 'neighbours'])
    .describe(
      '`label` lists the vertices that have one. `neighbours` takes the `id` of a vertex in a result.',
    ),
  text: text(limits.consoleLength).min(1),
});
export type Question = z.infer<typeof question>;

const element = z.object({ id: z.string().describe('As JSON.'), label: z.string() });

export const consoleResult = z.object({
  replica: memberId.nullable(),
  ms: z.int(),
  error: z.string().nullable().describe("The engine's or the gateway's words."),
  rows: z.array(z.string()).describe('Each as JSON, so that longs keep their digits.'),
  more: z.boolean().describe('There were more rows than are given.'),
  vertices: z.array(element.extend({ caption: z.string() })),
  edges: z.array(element.extend({ from: z.string(), to: z.string() })),
});
export type ConsoleResult = z.infer<typeof consoleResult>;
