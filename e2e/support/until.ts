import { setTimeout } from 'node:timers/promises';

/** The first truthy value of `look`, which may fail meanwhile, but not by a mistake in the test. `what` names the wait when time runs out. */
export async function until<T>(
  what: string,
  look: () => T | Promise<T>,
  timeoutMs = 45_000,
): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeoutMs;
  for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 1.5, 150)) {
    let cause: unknown;
    try {
      const value = await look();
      if (value) return value;
    } catch (error) {
      // `fetch` fails with a TypeError too, which has the network's error as its cause.
      if ((error instanceof TypeError && !error.cause) || error instanceof ReferenceError)
        throw error;
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Timed out waiting until ${what}`, { cause });
    await setTimeout(pauseMs);
  }
}
