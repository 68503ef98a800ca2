import WebSocket from 'ws';
import { Watch } from '../../server/client/watch.ts';
import type { Event } from '../../server/contract/event.ts';
import { until } from './until.ts';

export const connect = (url: string) => new WebSocket(url);

/** Follows the watch, so that a test can act the moment that something happens. */
export async function followEvents(urls: string[]) {
  const stop = new AbortController();
  const triggers = new Set<(event: Event) => void>();
  const onEvents = (events: Event[]) =>
    events.forEach((event) => triggers.forEach((trigger) => trigger(event)));
  const watch = new Watch({ urls, connect, snapshot: false, onEvents }, stop.signal);
  const connected = () => until('the watch connects', () => watch.health.connected);
  await connected();
  return {
    connected,
    /** The next event that `matches`. */
    next: (matches: (event: Event) => boolean) =>
      new Promise<Event>((resolve) => {
        const trigger = (event: Event) =>
          matches(event) && triggers.delete(trigger) && resolve(event);
        triggers.add(trigger);
      }),
    stop: () => stop.abort(),
  };
}
