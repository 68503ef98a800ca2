/** One WebSocket message. */
export interface Frame {
  data: Buffer;
  binary: boolean;
}

/** How a request was written, and so how its answers must be. */
export interface Format {
  /** What a binary frame starts with. A text frame names none. */
  mime: string | undefined;
  encoding: 'graphson' | 'graphbinary';
}

/** Gremlin Server's status codes. Drivers know no others. */
export const STATUS = {
  success: 200,
  noContent: 204,
  partial: 206,
  unauthorized: 401,
  forbidden: 403,
  authenticate: 407,
  malformed: 498,
  invalidArguments: 499,
  serverError: 500,
  temporary: 596,
  timeout: 598,
} as const;
