/** A row as the contract has it: times as ISO text, and revisions as numbers. */
export function plain<T>(row: object): T {
  const fields = Object.entries(row).map(([name, value]: [string, unknown]) => {
    if (value instanceof Date) return [name, value.toISOString()];
    return [name, typeof value === 'bigint' ? Number(value) : value];
  });
  return Object.fromEntries(fields) as T;
}

/** SQL for a time as the contract has it. */
export function isoText(column: string): string {
  return `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}
