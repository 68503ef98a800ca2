import type { Kind } from '../contract/event.ts';
import type { WatchMessage } from '../contract/api/watch.ts';
import { isJsonObject } from '../runtime/json.ts';
import type { JsonObject } from '../runtime/json.ts';

/** What the entities of each kind are filed under. */
const KEYS = new Map<unknown, string[]>(
  Object.entries({
    cluster: ['name'],
    space: ['name'],
    replica: ['id'],
    gateway: ['id'],
    graph: ['uid', 'space', 'name'],
    binding: ['graph', 'replica'],
    operation: ['id', 'graph'],
    tombstone: ['space', 'name'],
    alert: ['id'],
  } satisfies Record<Kind, string[]>),
);

const isList = (value: unknown, fits: (item: JsonObject) => boolean = () => true): boolean =>
  Array.isArray(value) && value.every((item) => isJsonObject(item) && fits(item));

const isPosition = (value: unknown): boolean =>
  isJsonObject(value) &&
  typeof value.id === 'string' &&
  Number.isSafeInteger(value.revision) &&
  Number(value.revision) >= 0;

const isChange = ({ kind, value, deleted }: JsonObject): boolean =>
  typeof kind === 'string' &&
  typeof deleted === 'boolean' &&
  isJsonObject(value) &&
  (KEYS.get(kind) ?? []).every((key) => typeof value[key] === 'string');

function isWhole(message: JsonObject): boolean {
  switch (message.type) {
    case 'snapshot':
      return (
        isPosition(message.position) &&
        typeof message.done === 'boolean' &&
        isList(message.changes, isChange)
      );
    case 'events':
      return (
        isPosition(message.position) &&
        isList(message.events, (event) => isPosition(event) && isChange(event))
      );
    case 'heartbeat':
      return isPosition(message.position);
    case 'digest':
      return isList(message.touched);
    case 'vitals':
      return isList(message.vitals);
    case 'indexes':
      return typeof message.at === 'string' && isList(message.indexes);
    default:
      return typeof message.type === 'string';
  }
}

/**
 * Checks what places a message and its changes, before any of it is applied. The rest of an entity is
 * taken on trust, and unknown types and kinds pass, because a newer coordinator may have more of each.
 */
export function readMessage(text: string): WatchMessage {
  const message: unknown = JSON.parse(text);
  if (!isJsonObject(message) || !isWhole(message)) throw new Error('it is malformed');
  return message as WatchMessage;
}
