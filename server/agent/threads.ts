const MOST_THREADS = 1024;
/** Even when clients' scripts make the draw random, the last thread is then missed once in 3,000 counts. */
const DRAWS_PER_THREAD = 8;

/**
 * How many scripts a server runs at once, which no engine tells. A pool gives each task a new, numbered thread until it
 * is full, and then takes the idle ones in turn. So the highest number that comes up is its size.
 */
export async function countThreads(
  nameThread: (signal: AbortSignal) => Promise<string>,
  signal: AbortSignal,
): Promise<number> {
  let highest = 1;
  for (let draws = 0; draws < DRAWS_PER_THREAD * highest && highest < MOST_THREADS; draws++)
    highest = Math.max(highest, Number(/\d{1,6}$/.exec(await nameThread(signal))?.[0] ?? 1));
  return highest;
}
