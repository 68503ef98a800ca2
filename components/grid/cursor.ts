export interface Cursor {
  /** `HEADING` is the row of headings. */
  row: number;
  column: number;
}

export const HEADING = -1;

export interface Extent {
  rows: number;
  /** The places of the columns that the screen has room for. */
  columns: number[];
  /** How many rows are in view. */
  page: number;
}

/** Where a key takes the cursor, or undefined if it is not for moving. */
export function moveCursor(
  key: string,
  { row, column }: Cursor,
  { rows, columns, page }: Extent,
): Cursor | undefined {
  const toRow = (to: number, top = 0): Cursor => ({
    row: Math.max(top, Math.min(rows - 1, to)),
    column,
  });
  switch (key) {
    case 'ArrowDown':
    case 'j':
      return toRow(row + 1);
    case 'ArrowUp':
    case 'k':
      return toRow(row - 1, HEADING);
    case 'PageDown':
      return toRow(row + page);
    case 'PageUp':
      return toRow(row - page);
    case 'Home':
      return toRow(0);
    case 'End':
      return toRow(rows - 1);
    case 'ArrowRight':
    case 'l':
      return { row, column: columns.find((place) => place > column) ?? column };
    case 'ArrowLeft':
    case 'h':
      return { row, column: columns.findLast((place) => place < column) ?? column };
    default:
      return undefined;
  }
}
