import { COLUMNS, firstById, TABLES } from './rows.ts';
import type { ElementKind, ElementRow } from './rows.ts';
import type { Scope } from './scope.ts';

/** The graph was dropped, or its schema is no longer the one that the read was made for. */
export class SchemaMovedError extends Error {}

export type Direction = 'OUT' | 'IN' | 'BOTH';

/** A test of one property. Operands are JSON text. */
export type Condition = { property: string } & (
  | { test: '=' | '<>' | '<' | '<=' | '>' | '>=' | '@>' | '<@'; operand: string }
  | { test: 'within'; operands: string[] }
  | { test: 'outside'; operands: [low: string, high: string] }
);

export interface Search {
  ids?: string[];
  label?: number;
  /** For edges: those at this vertex. */
  at?: { vertex: string; direction: Direction };
  conditions?: Condition[];
  /** Only ids above this one. */
  after?: string;
  offset?: number;
  limit: number;
  /** The bytes of properties to fetch at most. The first element is fetched whatever its size. */
  budget: number;
}

/** Adds a parameter, and gives its placeholder. `$1` is always the graph's uid. */
type Bind = (value: unknown) => string;

/**
 * Runs a query that has an `id` column, and in the same snapshot checks the schema's version. So a
 * cached schema costs no round trip, and can never be paired with data of another.
 */
async function select<Row extends { id: string }>(
  scope: Scope,
  build: (bind: Bind) => string,
): Promise<Row[]> {
  const values: unknown[] = [scope.uid, scope.version];
  const query = build((value) => `$${values.push(value)}`);
  const rows = await scope.sql.query<Row | { id: null }>(
    `SELECT found.* FROM data_graphs LEFT JOIN (${query}) found ON true
     WHERE uid = $1 AND "schemaVersion" = $2 ORDER BY found.id`,
    values,
  );
  if (rows.length === 0) throw new SchemaMovedError();
  return rows.filter((row): row is Row => row.id !== null);
}

function conditionSql(condition: Condition, bind: Bind): string {
  const value = `properties -> ${bind(condition.property)}::text`;
  if (condition.test === 'within') return `${value} = ANY(${bind(condition.operands)}::jsonb[])`;
  if (condition.test !== 'outside')
    return `(${value}) ${condition.test} ${bind(condition.operand)}::jsonb`;
  const [low, high] = condition.operands;
  return `${value} NOT BETWEEN ${bind(low)}::jsonb AND ${bind(high)}::jsonb`;
}

/** One test for each index that holds a vertex's edges. A loop passes only one of them. */
function sides(direction: Direction, vertex: string): { test: string; other: string }[] {
  const out = { test: `source = ${vertex}`, other: 'target' };
  if (direction === 'OUT') return [out];
  if (direction === 'IN') return [{ test: `target = ${vertex}`, other: 'source' }];
  return [out, { test: `target = ${vertex} AND source <> target`, other: 'source' }];
}

/** Elements in the order of their ids. `cut` says that more were found than fit the budget. */
export async function findElements(
  scope: Scope,
  kind: ElementKind,
  search: Search,
): Promise<{ rows: ElementRow[]; cut: boolean }> {
  const { ids, label, at, conditions = [], after, offset = 0, limit, budget } = search;
  type Found = Omit<ElementRow, 'properties'> & { properties: string | null };
  const found = await select<Found>(scope, (bind) => {
    const tests = ['graph = $1', ...conditions.map((condition) => conditionSql(condition, bind))];
    if (ids) tests.push(`id = ANY(${bind(ids)}::text[])`);
    if (label !== undefined) tests.push(`label = ${bind(label)}`);
    if (after !== undefined) tests.push(`id > ${bind(after)}`);
    const scans = (at ? sides(at.direction, bind(at.vertex)) : [{ test: 'true' }]).map(
      ({ test }) => `(SELECT * FROM ${TABLES[kind]} WHERE ${[...tests, test].join(' AND ')}
                      ${firstById(bind(offset + limit))})`,
    );
    return `
      SELECT ${COLUMNS[kind]},
             CASE WHEN row_number() OVER (ORDER BY id) = 1
                    OR sum(octet_length(properties::text)) OVER (ORDER BY id) <= ${bind(budget)}
                  THEN properties::text END AS properties
      FROM (SELECT * FROM (${scans.join(' UNION ALL ')}) scans
            ORDER BY id OFFSET ${bind(offset)} LIMIT ${bind(limit)}) page`;
  });
  const rows = found.filter((row): row is ElementRow => row.properties !== null);
  return { rows, cut: rows.length < found.length };
}

export interface Step {
  direction: Direction;
  label: number | undefined;
  /** The edges to follow from each vertex at most. Null follows all. */
  degree: number | null;
}

/** The distinct vertices one edge away from any of `from`. */
export async function findAdjacent(
  scope: Scope,
  from: string[],
  step: Step,
  limit: number,
): Promise<string[]> {
  const rows = await select(scope, (bind) => {
    const label = step.label === undefined ? '' : `AND label = ${bind(step.label)}`;
    const scans = sides(step.direction, 'origin.id').map(
      ({ test, other }) =>
        `SELECT ${other} AS id FROM data_edges WHERE graph = $1 AND ${test} ${label}`,
    );
    return `
      SELECT DISTINCT reached.id FROM unnest(${bind(from)}::text[]) origin(id),
        LATERAL (${scans.join(' UNION ALL ')} LIMIT ${bind(step.degree)}) reached
      LIMIT ${bind(limit)}`;
  });
  return rows.map((row) => row.id);
}
