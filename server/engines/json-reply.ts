import { jsonObject } from '../runtime/json.ts';
import type { Reply } from './protocol.ts';

export function jsonReply(status: number, body: object): Reply {
  return {
    status,
    headers: { 'content-type': 'application/json' },
    body: Buffer.from(JSON.stringify(body)),
  };
}

export function complaint({ status, body }: Reply): string {
  const message = jsonObject(body)?.message;
  return typeof message === 'string' && message ? message : `The server answered ${status}.`;
}
