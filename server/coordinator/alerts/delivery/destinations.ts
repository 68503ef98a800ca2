import { createHash } from 'node:crypto';
import { unescape } from 'node:querystring';
import { UsageError } from '../../../runtime/errors.ts';

const VARIABLES = {
  alertmanager: 'GRAPHWARDEN_ALERTMANAGER_URL',
  slack: 'GRAPHWARDEN_SLACK_URL',
  webhook: 'GRAPHWARDEN_WEBHOOK_URL',
  heartbeat: 'GRAPHWARDEN_HEARTBEAT_URL',
} as const;

export type DestinationKind = keyof typeof VARIABLES;

export interface Destination {
  kind: DestinationKind;
  /** What logs and metrics call it: `slack`, `slack-2` and so on. */
  name: string;
  /** What the database calls it. It follows the address, and does not give it away. */
  key: string;
  /** A secret, as is `authorization`. */
  url: string;
  authorization: string | undefined;
}

const ALERTS_PATH = '/api/v2/alerts';
const SEPARATOR = /[\s,]*\s[\s,]*|,(?=\w+:\/\/)/;

function parse(kind: DestinationKind, text: string, place: number): Destination {
  if (!/^https?:\/\/[^/]/i.test(text) || !URL.canParse(text)) {
    throw new UsageError(
      `${VARIABLES[kind]} must hold http:// or https:// addresses, separated by commas, and number ${place} is not one.`,
    );
  }
  const url = new URL(text);
  const login = unescape(`${url.username}:${url.password}`);
  url.username = url.password = url.hash = '';
  if (kind === 'alertmanager')
    url.pathname = url.pathname.replace(/\/+$/, '').replace(ALERTS_PATH, '') + ALERTS_PATH;
  return {
    kind,
    name: place === 1 ? kind : `${kind}-${place}`,
    key: `${kind}-${createHash('sha256').update(url.href).digest('hex').slice(0, 16)}`,
    url: url.href,
    authorization: login === ':' ? undefined : `Basic ${Buffer.from(login).toString('base64')}`,
  };
}

/** They are not flags, as the addresses are secrets and other users can read command lines. */
export function destinationsIn(env: NodeJS.ProcessEnv): Destination[] {
  return (Object.keys(VARIABLES) as DestinationKind[]).flatMap((kind) => {
    const found = (env[VARIABLES[kind]] ?? '')
      .split(SEPARATOR)
      .filter(Boolean)
      .map((text, index) => parse(kind, text, index + 1));
    if (new Set(found.map(({ key }) => key)).size < found.length)
      throw new UsageError(`${VARIABLES[kind]} names the same address twice.`);
    return found;
  });
}
