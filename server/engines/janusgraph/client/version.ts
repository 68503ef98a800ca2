import { EngineError } from '../../engine.ts';

export const TESTED_VERSIONS = ['1.1.0'];

/** Whether scripts may rely on this version's internals. Nightly builds, such as 1.1.0-20240101, are not tested. */
export function isTested(version: string | null): boolean {
  return version !== null && TESTED_VERSIONS.includes(version);
}

/** `feature` is a subject, such as "Creating a graph". */
export function requireTested(version: string, feature: string): void {
  if (isTested(version)) return;
  throw new EngineError(
    'refused',
    `${feature} relies on JanusGraph's internals, and is tested only on ${TESTED_VERSIONS.join(', ')}. This server runs ${version}.`,
  );
}
