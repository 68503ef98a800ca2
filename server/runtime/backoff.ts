export interface Backoff {
  firstMs: number;
  maxMs: number;
}

/** The pause after `failures` failures in a row. It doubles, and is jittered so that peers drift apart. */
export function backoffMs({ firstMs, maxMs }: Backoff, failures: number): number {
  const ceiling = Math.min(maxMs, firstMs * 2 ** Math.max(0, failures - 1));
  return Math.round(ceiling * (0.5 + Math.random() / 2));
}
