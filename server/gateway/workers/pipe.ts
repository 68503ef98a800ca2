import type { EventEmitter } from 'node:events';
import { messageOf } from '../../runtime/errors.ts';

/** What one end offers the other. Arguments and results travel as JSON. */
type Calls<T> = Record<keyof T, (argument: never) => unknown>;

/** A child process, or the child's own `process`. */
interface End extends EventEmitter {
  send?(message: object, sent: (error: Error | null) => void): unknown;
}

interface Question {
  call: string;
  argument: unknown;
  /** Absent when no answer is wanted. */
  id?: number;
}

interface Answer {
  answers: number;
  result?: unknown;
  error?: string;
}

/** Calls between two processes. They begin at the other end in the order in which they were made. */
export class Pipe<Theirs extends Calls<Theirs>> {
  readonly #end: End;
  readonly #open = new Map<number, (answer: Answer) => void>();
  #lastId = 0;

  constructor(end: End, own: Record<string, (argument: never) => unknown>) {
    this.#end = end;
    // Every part also tells its parent of its start, which is neither of these.
    end.on('message', (message: Question | Answer | { url: string }) => {
      if ('answers' in message) this.#settle(message);
      if (!('call' in message)) return;
      const run = (): unknown => own[message.call]?.(message.argument as never);
      if (message.id === undefined) run();
      else void this.#answer(message.id, run);
    });
  }

  /** It rejects with the words of the other end's error, or when that end has gone. */
  ask<Name extends keyof Theirs & string>(
    call: Name,
    ...[argument]: Parameters<Theirs[Name]>
  ): Promise<Awaited<ReturnType<Theirs[Name]>>> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#open.set(id, ({ result, error }) =>
        error === undefined ? resolve(result as never) : reject(new Error(error)),
      );
      this.#end.send?.({ call, argument, id }, (error) => {
        if (error) this.#settle({ answers: id, error: error.message });
      });
    });
  }

  /** An error in such a call ends the other process. */
  tell<Name extends keyof Theirs & string>(
    call: Name,
    ...[argument]: Parameters<Theirs[Name]>
  ): void {
    this.#send({ call, argument });
  }

  /** The other process has ended. */
  close(error: string): void {
    for (const answers of this.#open.keys()) this.#settle({ answers, error });
  }

  #settle(answer: Answer): void {
    this.#open.get(answer.answers)?.(answer);
    this.#open.delete(answer.answers);
  }

  async #answer(answers: number, run: () => unknown): Promise<void> {
    try {
      this.#send({ answers, result: await run() });
    } catch (error) {
      this.#send({ answers, error: messageOf(error) });
    }
  }

  /** It fails only when the other process has ended, which its owner hears of anyway. */
  #send(message: Question | Answer): void {
    this.#end.send?.(message, () => {});
  }
}
