import type { GraphName } from '../contract/names.ts';
import type { Question } from '../contract/queries/console.ts';

/** One question of the dashboard's console, to be put to a gateway as any client would. */
export interface ConsoleCall extends Question {
  gateway: string;
  graph: GraphName;
  credentials: { username: string; password: string } | undefined;
  /** For servers that are ours. */
  pass: string | undefined;
  replica: string | undefined;
  deadlineMs: number;
}

/** Plain values, with lossless numbers. An element has `type`, `id` and `label`, and an edge `outV` and `inV` too. */
export interface Rows {
  rows: unknown[];
  /** The engine has more than these. */
  more?: boolean;
  replica?: string | undefined;
}

/** It throws the words of a refusal. */
export type Console = (call: ConsoleCall, signal: AbortSignal) => Promise<Rows>;

/** Neighbours are added to a picture, which has room for few. */
export const MOST_NEIGHBOURS = 50;
