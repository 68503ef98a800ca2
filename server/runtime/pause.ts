/** Resolves after `ms`, or at once when `signal` aborts. It never rejects, so loops test the signal. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener('abort', end);
  });
}

export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve();
    else signal.addEventListener('abort', () => resolve(), { once: true });
  });
}

/**
 * Runs `call` with a signal that aborts after `ms` or with `parent`. Unlike `AbortSignal.any`, it leaves
 * nothing attached to a long-lived parent.
 */
export async function withDeadline<T>(
  ms: number,
  parent: AbortSignal | undefined,
  call: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const follow = (): void => controller.abort(parent?.reason);
  const timer = setTimeout(
    () => controller.abort(new DOMException(`no answer within ${ms / 1000} s`, 'TimeoutError')),
    ms,
  );
  if (parent?.aborted) follow();
  parent?.addEventListener('abort', follow);
  try {
    return await call(controller.signal);
  } finally {
    clearTimeout(timer);
    parent?.removeEventListener('abort', follow);
  }
}

/** Settles as `call` does, or rejects once `signal` aborts. `cancel` may then end the call too. */
export function unlessAborted<T>(
  call: PromiseLike<T>,
  signal: AbortSignal,
  cancel?: () => void,
): Promise<T> {
  let abandon = (): void => undefined;
  return new Promise<T>((resolve, reject) => {
    abandon = (): void => {
      reject(signal.reason as Error);
      cancel?.();
    };
    call.then(resolve, reject);
    if (signal.aborted) abandon();
    else signal.addEventListener('abort', abandon);
  }).finally(() => signal.removeEventListener('abort', abandon));
}
