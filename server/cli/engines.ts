import { Option } from 'commander';
import type { Engine } from '../engines/descriptor.ts';
import { ENGINES } from '../engines/list.ts';

export const STOCK = ENGINES.filter(({ stock }) => stock);
export const WITH_GREMLIN_PORT = ENGINES.filter(({ stock }) => stock?.hasGremlinPort);
export const WITH_MASTER = ENGINES.filter(({ stock }) => stock?.hasMaster);
export const WITH_INDEXES = ENGINES.filter(({ indexedBy }) => indexedBy);
export const WITH_SHIELD = ENGINES.filter(({ indexedBy }) => indexedBy === 'engine');

/** A shield is not told its engine, so by default all go by the name of the first that had one. */
export const SHIELD_USERNAME = WITH_SHIELD[0]?.name ?? '';

export function namesOf(engines: readonly Engine[]): string[] {
  return engines.map(({ name }) => name);
}

export function isAmong(engines: readonly Engine[], name: string): boolean {
  return namesOf(engines).includes(name);
}

/** For a flag's help. */
export function titlesOf(engines: readonly Engine[]): string {
  return engines.map(({ title }) => title).join(' or ');
}

export function engineOption(description: string, engines: readonly Engine[]): Option {
  return new Option('--engine <name>', description).choices(namesOf(engines));
}
