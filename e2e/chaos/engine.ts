import type { GraphSpec } from '../../server/contract/schema/spec.ts';
import type { Aftermath, Result } from './history.ts';
import type { Random } from './random.ts';
import type { Rig } from './rig.ts';
import type { Stage } from './stage.ts';

/** Every graph has the label `item`, which starts with this property. */
export const KEY = 'code';

export const SCHEMA = {
  properties: { [KEY]: 'text' },
  vertices: { item: { properties: [KEY] } },
} satisfies GraphSpec['schema'];

export const SEARCH = {
  items: { on: 'vertices', properties: [KEY] },
} satisfies NonNullable<GraphSpec['schema']>['search'];

/** The engine's own protocol, as a client speaks it to `url`. No call throws. */
export interface Dialect {
  /** Sets KEY, and `property` too. */
  write(url: string, graph: string, key: string, property: string): Promise<Result>;
  list(url: string, graph: string): Promise<Result>;
  readSchema(url: string, graph: string): Promise<Result>;
  search?(url: string, graph: string, key: string): Promise<Result>;
  /** Gives the vertex `id` this key, or deletes it. With no `id` it adds one, and sees that one's id. */
  edit?(
    url: string,
    graph: string,
    id: string | undefined,
    key: string | undefined,
  ): Promise<Result>;
  /** For a bystander graph, whose label `counter` takes given ids. */
  counter?: {
    set(this: void, url: string, graph: string, vertex: string, key: string): Promise<Result>;
    get(this: void, url: string, graph: string, vertex: string): Promise<Result>;
    clear?(this: void, url: string, graph: string): Promise<Result>;
  };
  echo?(url: string, graph: string, key: string): Promise<Result>;
  /** With no schema. A name that is taken is `failed`, with "existed" in the note. */
  create(url: string, graph: string): Promise<Result>;
  /** For KEY, it makes the label too. It can be repeated, as can a drop. */
  addProperty(url: string, graph: string, property: string): Promise<Result>;
  drop(url: string, graph: string): Promise<Result>;
}

/** One engine's part in a campaign. */
export interface Engine {
  /** As `--engine` has it. */
  name: string;
  replicas: number;
  /** The longest wait for it: to start, to finish what was begun when the faults stop, and to settle. */
  patienceMs: number;
  dialect: Dialect;
  /** Starts the replicas and what else the engine needs, and adds their targets to the stage. */
  start(stage: Stage): Promise<void>;
  /** Starts stock servers with no part of Graphwarden, adds their targets, and gives their addresses. */
  startAlone?(rig: Rig): Promise<string[]>;
  spec(random: Random): GraphSpec;
  /** One that passes the API's checks and that the engine refuses, after it has made something. */
  doomedSpec: GraphSpec;
  /** How many graphs are made and dropped at once, and whether a name is used again. */
  owners: number;
  reusesNames: boolean;
  /** The dialect's create is no operation, so Graphwarden adopts the graph. */
  adoptsCreates?: boolean;
  /** The longest pause between a user's calls. */
  userPauseMs: number;
  /** The longest pause before a fault, by default a second. A slow engine needs more to get work done. */
  faultPauseMs?: number;

  /** Makes a graph with SCHEMA behind Graphwarden's back. */
  makeBystander(name: string): Promise<void>;
  /** Reads the engine's stores directly. The name of every graph of this campaign begins with `prefix`. */
  inspect(expected: string[], prefix: string): Promise<Pick<Aftermath, 'stored' | 'indexes'>>;
}
