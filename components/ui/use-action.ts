import { useMutation } from '@tanstack/react-query';
import type { UseMutationResult } from '@tanstack/react-query';
import { useNotify } from './notices.tsx';

/** A call whose outcome is told in a notice. Its effect arrives over the watch, like anyone's. */
export function useAction<Input = void, Output = unknown>(
  run: (input: Input) => Promise<Output>,
  done: (input: Input, output: Output) => string,
): UseMutationResult<Output, Error, Input> {
  const notify = useNotify();
  return useMutation({
    mutationFn: run,
    onSuccess: (output, input) => notify({ text: done(input, output) }),
    onError: (error) => notify({ text: error.message, failed: true }),
  });
}
