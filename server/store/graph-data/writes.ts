/**
 * Each function runs in a transaction that holds the graph (`lockGraph`). Rows are locked in one order,
 * vertices before edges and each by id, so writers cannot deadlock. Whatever they change is noted in
 * `touched`.
 */
import { COLUMNS, TABLES } from './rows.ts';
import type { ElementKind, ElementRow, Identity } from './rows.ts';
import type { Scope } from './scope.ts';

function column<K extends keyof ElementRow>(rows: ElementRow[], name: K): ElementRow[K][] {
  return rows.map((row) => row[name]);
}

/** Ids come from a sequence, so they stay below 2^53 and JavaScript clients read them exactly. */
export async function drawVertexIds({ sql }: Scope, count: number): Promise<string[]> {
  if (count === 0) return [];
  const rows = await sql.query<{ id: string }>(
    `SELECT nextval('data_vertex_ids')::text AS id FROM generate_series(1, $1)`,
    [count],
  );
  return rows.map((row) => row.id);
}

/** Adds or replaces vertices with distinct ids, and gives those written: none changes its label. */
export async function putVertices(
  { sql, uid, touched }: Scope,
  rows: ElementRow[],
): Promise<Set<string>> {
  touched?.note('vertex', rows);
  const written = await sql.query<{ id: string }>(
    `INSERT INTO data_vertices AS stored (graph, id, label, properties)
     SELECT $1, id, label, properties
     FROM unnest($2::text[], $3::int[], $4::jsonb[]) given(id, label, properties)
     ORDER BY id COLLATE "C"
     ON CONFLICT (graph, id) DO UPDATE SET properties = excluded.properties
     WHERE stored.label = excluded.label
     RETURNING id`,
    [uid, column(rows, 'id'), column(rows, 'label'), column(rows, 'properties')],
  );
  return new Set(written.map((row) => row.id));
}

/** Keeps vertices from being deleted until the transaction ends, and gives the label of each. */
export async function holdVertices(
  { sql, uid }: Scope,
  ids: string[],
): Promise<Map<string, number>> {
  const rows = await sql.query<{ id: string; label: number }>(
    `SELECT id, label FROM data_vertices WHERE graph = $1 AND id = ANY($2::text[])
     ORDER BY id FOR KEY SHARE`,
    [uid, ids],
  );
  return new Map(rows.map((row) => [row.id, row.label]));
}

/** Adds or replaces edges with distinct ids, whose ends the caller holds. */
export async function putEdges({ sql, uid, touched }: Scope, rows: ElementRow[]): Promise<void> {
  touched?.note('edge', rows);
  const columns = ['id', 'label', 'source', 'target', 'properties'] as const;
  await sql.query(
    `INSERT INTO data_edges (graph, id, label, source, target, properties)
     SELECT $1, given.*
     FROM unnest($2::text[], $3::int[], $4::text[], $5::text[], $6::jsonb[]) given(id)
     ORDER BY id COLLATE "C"
     ON CONFLICT (graph, id) DO UPDATE SET properties = excluded.properties`,
    [uid, ...columns.map((name) => column(rows, name))],
  );
}

/** Reads an element, and keeps other writers from it until the transaction ends. */
export async function lockElement(
  { sql, uid }: Scope,
  kind: ElementKind,
  id: string,
): Promise<ElementRow | undefined> {
  const [row] = await sql.query<ElementRow>(
    `SELECT ${COLUMNS[kind]}, properties::text FROM ${TABLES[kind]}
     WHERE graph = $1 AND id = $2 FOR NO KEY UPDATE`,
    [uid, id],
  );
  return row;
}

export async function setProperties(
  { sql, uid, touched }: Scope,
  kind: ElementKind,
  row: ElementRow,
): Promise<void> {
  touched?.note(kind, [row]);
  await sql.query(`UPDATE ${TABLES[kind]} SET properties = $3 WHERE graph = $1 AND id = $2`, [
    uid,
    row.id,
    row.properties,
  ]);
}

/** Deletes an element, a vertex with its edges, and says whether it was there with that label. */
export async function deleteElement(
  { sql, uid, touched }: Scope,
  kind: ElementKind,
  { id, label }: { id: string; label: number | undefined },
): Promise<boolean> {
  const deleted = await sql.query<Identity>(
    `DELETE FROM ${TABLES[kind]} WHERE graph = $1 AND id = $2 AND label = coalesce($3, label)
     RETURNING id, label`,
    [uid, id, label ?? null],
  );
  if (deleted.length === 0) return false;
  touched?.note(kind, deleted);
  if (kind === 'edge') return true;
  // The delete above waited for whoever held the vertex. Only a new statement sees their edges.
  const edges = await sql.query<Identity>(
    `DELETE FROM data_edges WHERE graph = $1 AND id = ANY(ARRAY(
       SELECT id FROM data_edges WHERE graph = $1 AND (source = $2 OR target = $2)
       ORDER BY id FOR UPDATE))
     ${touched?.covers('edge') ? 'RETURNING id, label' : ''}`,
    [uid, id],
  );
  touched?.note('edge', edges);
  return true;
}
