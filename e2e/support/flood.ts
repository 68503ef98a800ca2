import { get } from 'node:http';
import { onTestFinished } from 'vitest';

/** Sends `count` GETs at once, each on its own connection. `statuses` grows as answers come. */
export function flood(url: string, count: number, headers = {}) {
  const statuses: number[] = [];
  const calls = Array.from({ length: count }, () =>
    get(url, { headers, agent: false }, (answer) => {
      statuses.push(answer.resume().statusCode!);
    }).on('error', () => {}),
  );
  const leave = () => calls.forEach((call) => call.destroy());
  onTestFinished(leave);
  return { statuses, leave };
}
