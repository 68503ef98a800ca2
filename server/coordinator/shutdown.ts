import { setMaxListeners } from 'node:events';
import { repeatOf, waits } from '../contract/api/repeats.ts';
import { routes } from '../contract/routes.ts';
import type { RouteName } from '../contract/routes.ts';
import { Bell } from '../runtime/bell.ts';
import { aborted } from '../runtime/pause.ts';
import { stoppingProblem } from './context.ts';
import type { Call, Handlers } from './context.ts';

const FINISH_MS = 5000;

type Handler = (request: unknown, call: Call) => Promise<unknown>;

/**
 * Stops a coordinator in two steps. From `stopping` on it still serves, as the open calls may need its agents and
 * its watch. `halt` aborts when those calls have ended or had their time, and hands back what still waits.
 */
export class Shutdown {
  readonly #stopping: AbortSignal;
  readonly #halting = new AbortController();
  readonly #ended = new Bell();
  #open = 0;

  constructor(stopping: AbortSignal) {
    this.#stopping = stopping;
    setMaxListeners(0, this.halt);
    void aborted(stopping)
      .then(() => this.#ended.until(() => this.#open === 0 || undefined, FINISH_MS))
      .then(() => this.#halting.abort());
  }

  get halt(): AbortSignal {
    return this.#halting.signal;
  }

  follow(handlers: Handlers<typeof routes>): Handlers<typeof routes> {
    const followed = Object.entries(handlers).map(([name, handler]) => [
      name,
      this.#follow(name as RouteName, handler as Handler),
    ]);
    return Object.fromEntries(followed) as Handlers<typeof routes>;
  }

  #follow(name: RouteName, handler: Handler): Handler {
    // A wait that cannot be taken up again elsewhere is better not begun here.
    const resumable = repeatOf(name) === 'always' || !waits(routes[name]);
    return async (request, call) => {
      if (this.#stopping.aborted) {
        call.reply.header('connection', 'close');
        if (resumable && !this.halt.aborted) return handler(request, call);
        throw stoppingProblem();
      }
      this.#open++;
      try {
        return await handler(request, call);
      } finally {
        this.#open--;
        this.#ended.ring();
      }
    };
  }
}
