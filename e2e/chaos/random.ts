import { createHash } from 'node:crypto';

/** A stream of choices that follows from the seed and its name alone, whatever the other streams draw. */
export function randomStream(seed: number, name: string) {
  let drawn = 0;
  const next = () =>
    createHash('sha256').update(`${seed}/${name}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (share: number) => next() < share,
    between: (low: number, high: number) => low + Math.floor(next() * (high - low + 1)),
    pick: <T>(items: readonly T[]) => items[Math.floor(next() * items.length)],
  };
}

export type Random = ReturnType<typeof randomStream>;
