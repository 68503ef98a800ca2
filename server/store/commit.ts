import { entities } from '../contract/event.ts';
import type { Event, Kind } from '../contract/event.ts';
import type { Position } from '../contract/replica.ts';
import type { Sql } from './database.ts';
import { EVENT_COLUMNS } from './events.ts';
import { generationWrites } from './generations.ts';

export const EVENTS_CHANNEL = 'graphwarden_events';

/** Each kind has a table of its name in the plural, with the entity's fields as columns. */
const KEYS: Record<Kind, string[]> = {
  cluster: ['name'],
  space: ['cluster', 'name'],
  replica: ['cluster', 'id'],
  gateway: ['cluster', 'id'],
  graph: ['uid'],
  binding: ['graph', 'replica'],
  operation: ['id'],
  tombstone: ['cluster', 'space', 'name'],
  alert: ['id'],
};

function rowsOf(table: string, parameter: number): string {
  return `json_populate_recordset(NULL::${table}, $${parameter}) WHERE EXISTS (SELECT FROM moved)`;
}

function write(kind: Kind, deleted: boolean, parameter: number, count: number): string {
  const table = `${kind}s`;
  const key = KEYS[kind].join(', ');
  const rows = rowsOf(table, parameter);
  // Without the limit the planner expects a hundred rows, and may read the whole table to delete one.
  if (deleted)
    return `DELETE FROM ${table} WHERE (${key}) IN (SELECT ${key} FROM ${rows} LIMIT ${count})`;
  // They are named, so that one which a newer release has added gets its default.
  const columns = Object.keys(entities[kind].shape).map((column) => `"${column}"`);
  const changes = columns.map((column) => `${column} = excluded.${column}`);
  return `INSERT INTO ${table} (${columns.join()}) SELECT ${columns.join()} FROM ${rows}
          ON CONFLICT (${key}) DO UPDATE SET ${changes.join()}`;
}

/** One statement may touch a row only once, so each entity's last event stands for it. */
function lastStates(events: Event[]): { kind: Kind; deleted: boolean; values: object[] }[] {
  const last = new Map<string, Event>();
  for (const event of events) {
    const fields: Record<string, unknown> = event.value;
    last.set([event.kind, ...KEYS[event.kind].map((name) => fields[name])].join('/'), event);
  }
  const groups = new Map<string, { kind: Kind; deleted: boolean; values: object[] }>();
  for (const { kind, deleted, value } of last.values()) {
    const group = groups.get(`${kind} ${deleted}`) ?? { kind, deleted, values: [] };
    group.values.push(value);
    groups.set(`${kind} ${deleted}`, group);
  }
  return [...groups.values()];
}

/**
 * Writes events and the entities that they change, if the history still ends at `base`, and says
 * whether it did. It is one statement, so a coordinator that freezes holds no lock.
 */
export async function commitEvents(sql: Sql, base: Position, events: Event[]): Promise<boolean> {
  const head = events.at(-1) ?? base;
  const values: unknown[] = [
    head.revision,
    head.id,
    base.revision,
    base.id,
    JSON.stringify(events),
  ];
  const writes = lastStates(events).map(({ kind, deleted, values: rows }, place) => {
    values.push(JSON.stringify(rows));
    return `, write_${place} AS (${write(kind, deleted, values.length, rows.length)})`;
  });
  writes.push(...generationWrites(events, (value) => values.push(value)));
  const moved = await sql.query(
    `WITH moved AS (UPDATE head SET revision = $1, id = $2 WHERE revision = $3 AND id = $4 RETURNING id),
          logged AS (INSERT INTO events (${EVENT_COLUMNS}) SELECT ${EVENT_COLUMNS} FROM ${rowsOf('events', 5)})${writes.join('')}
     SELECT pg_notify('${EVENTS_CHANNEL}', id::text) FROM moved`,
    values,
  );
  return moved.length > 0;
}
