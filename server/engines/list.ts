import type { Dialect } from '../contract/schema/dialect.ts';
import { builtin } from './builtin/descriptor.ts';
import type { Engine } from './descriptor.ts';
import { hugegraph } from './hugegraph/descriptor.ts';
import { janusgraph } from './janusgraph/descriptor.ts';

/** The one place that names the engines. */
const LIST = [builtin, hugegraph, janusgraph] as const;

export const ENGINES: readonly Engine[] = LIST;
export const BUILT_IN: string = builtin.name;

export function engineNamed(name: string): Engine | undefined {
  return ENGINES.find((engine) => engine.name === name);
}

export function dialectOf(engine: string | undefined): Dialect {
  return (engineNamed(engine ?? '') ?? builtin).dialect;
}

type Intersection<Union> = (Union extends unknown ? (each: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never;
type Declared<Key extends keyof Engine> = Extract<(typeof LIST)[number], Record<Key, unknown>>[Key];
type Records = 'settings' | 'findings' | 'routes' | 'findingFields' | 'replicaFields';
type Merged<Key extends Records> = Intersection<Declared<Key>>;

export const ENGINE_EVENTS = ENGINES.flatMap(
  ({ events = [] }) => events,
) as Declared<'events'>[number][];

/** What all the engines have under `key`, as one record with its exact type. */
export function merged<Key extends Records>(key: Key): Merged<Key> {
  return Object.assign({}, ...ENGINES.map((engine) => engine[key])) as Merged<Key>;
}
