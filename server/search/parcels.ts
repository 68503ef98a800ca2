import type { Outcome } from './backend.ts';

/** The size of one request, unless a single item has more. */
const PARCEL_SIZE = 4 << 20;

export const DONE: Outcome = { result: 'done' };

/** The backend refused a whole request for something in it, and wrote none of it. */
export interface Refusal {
  refused: string;
}

/**
 * Sends runs of `items` in requests of bounded size. A refused request is halved until the item at fault is alone,
 * and that one is dead. `send` may give one outcome that holds for all: the rest is then not sent, unless it
 * is `done`.
 */
export async function sendInParcels<Item>(
  items: readonly Item[],
  sizeOf: (item: Item) => number,
  send: (parcel: Item[]) => Promise<Outcome[] | Outcome | Refusal>,
): Promise<Outcome[]> {
  const parcels: Item[][] = [];
  let room = 0;
  for (const item of items) {
    const size = sizeOf(item);
    if (size > room || !parcels.length) {
      parcels.push([]);
      room = PARCEL_SIZE;
    }
    parcels.at(-1)?.push(item);
    room -= size;
  }

  const outcomes: Outcome[][] = [];
  let stopped: Outcome | undefined;
  for (let parcel; (parcel = parcels.shift());) {
    const answer = stopped ?? (await send(parcel));
    if (Array.isArray(answer)) outcomes.push(answer);
    else if ('result' in answer) {
      outcomes.push(parcel.map(() => answer));
      if (answer.result !== 'done') stopped = answer;
    } else if (parcel.length === 1) outcomes.push([{ result: 'dead', reason: answer.refused }]);
    else parcels.unshift(parcel.slice(0, parcel.length >> 1), parcel.slice(parcel.length >> 1));
  }
  return outcomes.flat();
}
