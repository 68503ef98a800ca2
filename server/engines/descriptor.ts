import type { z } from 'zod';
import type { Route } from '../contract/api/route.ts';
import type { Language } from '../contract/queries/console.ts';
import type { Dialect } from '../contract/schema/dialect.ts';
import type { Snippets, SnippetTarget } from './snippets.ts';

/** A setting of a cluster that only one engine reads. Its flag and its key in the configuration file follow. */
export interface EngineSetting {
  schema: z.ZodEnum;
  fallback: string;
  /** As in `--name <value>`. */
  flag: string;
  help: string;
}

export interface AlertWords {
  summary: string;
  detail: string;
  advice: string;
}

/** How the dashboard asks which of some listed things a remedy is for. */
export interface RemedyForm<Item = { id: string }> {
  /** The route that lists them, from what the replicas report. */
  list: string;
  most: number;
  label: string;
  title: string;
  description: string;
  done: string;
  submit(count: number): string;
  noteOf(item: Item): string;
  bodyOf(ids: string[]): object;
}

/** A kind of finding that only one engine's agents report. Its alert follows, and needs an entry in docs/alerts.md. */
export interface EngineFinding {
  severity: 'critical' | 'warning';
  /** The route that may cure it. */
  remedy?: string;
  /** Only a restart of the server cures it, which an agent makes where it can. */
  restart?: true;
  /** Where that route is the engine's own. */
  form?: RemedyForm;
  /** Words one alert for the cluster, from all the replicas' reports. Without it each replica has its own. */
  merge?(this: void, replicas: readonly { presence: string }[]): AlertWords | undefined;
}

/**
 * All that the command line, the contract and the dashboard know of an engine. It must run in a browser, so the
 * code that calls servers is not here: `roles.ts` in the same folder loads that.
 */
export interface Engine {
  /** As users write it. It is the name of its folder too. */
  name: string;
  /** As its makers write it. */
  title: string;
  /** Absent for the engine whose servers are ours, and which `up` starts. */
  stock?: {
    /** Gremlin is served on another port than the one in a server's address. */
    hasGremlinPort: boolean;
    /** One server is set apart from the others, and the user says which. */
    hasMaster: boolean;
    /** As shipped its servers cannot share a graph's requests, so those to servers with no agent keep to one. */
    pinsUnknown?: boolean;
  };
  /**
   * Who writes its search indexes, if it has any. With `indexer` it needs the role `source`. With `engine` it
   * needs the role `indexes`, and a shield may stand before them.
   */
  indexedBy?: 'indexer' | 'engine';
  dialect: Dialect;
  /** What its role `console` takes. */
  languages: readonly Language[];
  /** Undefined for a schema with no vertex label. */
  snippets(this: void, target: SnippetTarget): Snippets | undefined;
  settings: Record<string, EngineSetting>;
  findings: Record<string, EngineFinding>;
  /** What a remedy of its own adds to the API. Its role `remedies` serves the routes. */
  routes?: Record<string, Route>;
  events?: readonly string[];
  findingFields?: z.ZodRawShape;
  /** Each is a column of `replicas`, and begins as null. */
  replicaFields?: z.ZodRawShape;
}
