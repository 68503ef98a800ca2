import { useMutation } from '@tanstack/react-query';
import type { UseMutationResult } from '@tanstack/react-query';
import { useNotify } from './notices.tsx';

/** A call whose outcome is told in a notice. Its effect arrives over the watch, like anyone's. */
export function useAction<Input = void>(
  run: (input: Input) => Promise<unknown>,
  done: (input: Input) => string,
): UseMutationResult<unknown, Error, Input> {
  const notify = useNotify();
  return useMutation({
    mutationFn: run,
    onSuccess: (_, input) => notify({ text: done(input) }),
    onError: (error) => notify({ text: error.message, failed: true }),
  });
}
