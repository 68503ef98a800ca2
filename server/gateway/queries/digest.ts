import { hash } from 'node:crypto';
import { limits } from '../../contract/limits.ts';
import type { Query } from '../../gremlin/aliases.ts';
import { shapeOfScript } from '../../gremlin/shape.ts';

export interface Digest {
  digest: string;
  shape: string;
}

export function shapeOfQuery({ script, steps }: Query): string {
  return script === undefined ? (steps ?? '') : shapeOfScript(script);
}

/** Blocks are stored by digest, so a release that changes how one is made unblocks them. */
export function digestOf(shape: string): Digest {
  const fits = shape.length <= limits.shapeLength;
  return {
    digest: hash('sha256', shape).slice(0, 16),
    shape: fits ? shape : `${shape.slice(0, limits.shapeLength - 1).replace(/\p{Cs}$/u, '')}…`,
  };
}
