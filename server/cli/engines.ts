import { Option } from 'commander';
import type { Engine } from '../engines/descriptor.ts';
import { ENGINES } from '../engines/list.ts';

export const STOCK = ENGINES.filter(({ stock }) => stock);
export const WITH_GREMLIN_PORT = ENGINES.filter(({ stock }) => stock?.hasGremlinPort);
export const WITH_MASTER = ENGINES.filter(({ stock }) => stock?.hasMaster);
export const WITH_INDEXES = ENGINES.filter(({ indexedBy }) => indexedBy);
export const WITH_SHIELD = ENGINES.filter(({ indexedBy }) => indexedBy === 'engine');

/** The user name that a shield expects by default. It is not told its engine, so this is the first one's name. */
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
