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
