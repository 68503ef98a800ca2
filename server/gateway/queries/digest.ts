import { hash } from 'node:crypto';
import { limits } from '../../contract/limits.ts';
import type { Query } from '../../gremlin/aliases.ts';
import { shapeOfScript } from '../../gremlin/shape.ts';
import { bounds } from '../bounds.ts';

export interface Digest {
  digest: string;
  shape: string;
}

export function shapeOfQuery({ script, steps }: Query): string {
  return script === undefined ? (steps ?? '') : shapeOfScript(script);
}

/** By shape. Without it, hashing would be most of what a request's digest costs. */
const known = new Map<string, Digest>();

/** Blocks are stored by digest, so a release that changes how one is made unblocks them. */
export function digestOf(shape: string): Digest {
  let found = known.get(shape);
  if (found) return found;
  const digest = hash('sha256', shape).slice(0, 16);
  if (shape.length > limits.shapeLength)
    return { digest, shape: `${shape.slice(0, limits.shapeLength - 1).replace(/\p{Cs}$/u, '')}…` };
  if (known.size >= bounds.digests) known.clear();
  known.set(shape, (found = { digest, shape }));
  return found;
}
