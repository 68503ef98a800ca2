export interface Call {
  origin: string;
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  path: string;
  body?: unknown;
  writes: boolean;
  /** In place of the usual header. */
  authorization?: string | undefined;
}
