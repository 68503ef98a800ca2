import { ProblemError } from '../../contract/api/problem.ts';
import { bounds } from '../bounds.ts';
import type { Caller } from './caller.ts';

/** Bounds the large bodies that are in memory. Anyone may send one, since only the engine checks callers. */
export class Uploads {
  #bytes = 0;

  /** Reads a body whole. Its bytes count as they arrive, and until its caller is answered or leaves. */
  read(caller: Caller): Promise<Buffer> {
    if (caller.hasSmallBodyUnread) return caller.readBody();
    let counted = 0;
    const release = (): void => {
      this.#bytes -= counted;
      counted = 0;
    };
    caller.onLeave(release);
    return caller.readBody((size) => {
      if (size <= bounds.smallBodyBytes || caller.gone) return undefined;
      this.#bytes += size - counted;
      counted = size;
      if (this.#bytes <= bounds.uploadBytes) return undefined;
      release();
      return new ProblemError(
        'unavailable',
        'The gateway has as many large requests open as it may. Nothing was run: try again.',
      );
    });
  }
}
