import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { DURATION_RULE, parseDuration } from '../contract/duration.ts';
import { messageOf, UsageError } from '../runtime/errors.ts';
import type { OpenSearchSettings } from '../search/opensearch/connection.ts';

const PREFIX = 'GRAPHWARDEN_OPENSEARCH_';
const LONGEST_TIMEOUT_MS = 60_000;

/** The address is never repeated in an error, as it may hold a password. */
function nodeUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.search || url.hash)
    throw new UsageError(
      `${PREFIX}URL must be an address such as https://search.example:9200, or several with commas.`,
    );
  if (url.username || url.password)
    throw new UsageError(
      `${PREFIX}URL must not hold credentials. Set ${PREFIX}USERNAME and ${PREFIX}PASSWORD.`,
    );
  return url.href;
}

function certificates(file: string): string {
  try {
    const pem = readFileSync(file, 'utf8');
    new X509Certificate(pem);
    return pem;
  } catch (error) {
    throw new UsageError(`${PREFIX}CA_FILE must name a PEM certificate file: ${messageOf(error)}`);
  }
}

/** These are not flags, as other users can read command lines. */
export function openSearchSettings(env: NodeJS.ProcessEnv): OpenSearchSettings | undefined {
  const [url, username, password, apiKey, caFile, timeout] = [
    'URL',
    'USERNAME',
    'PASSWORD',
    'API_KEY',
    'CA_FILE',
    'TIMEOUT',
  ].map((name) => env[PREFIX + name] || undefined);
  if (!url) return undefined;
  const urls = url.split(',').map((one) => nodeUrl(one.trim()));
  if (!username !== !password)
    throw new UsageError(`Set both ${PREFIX}USERNAME and ${PREFIX}PASSWORD, or neither.`);
  if (apiKey && username)
    throw new UsageError(
      `${PREFIX}API_KEY takes the place of a user name and password. Set only one.`,
    );
  if (apiKey && !/^[\w+/=-]+$/.test(apiKey))
    throw new UsageError(
      `${PREFIX}API_KEY must be the key in Base64, which Elasticsearch calls "encoded".`,
    );
  if (caFile && urls.some((one) => one.startsWith('http:')))
    throw new UsageError(`${PREFIX}CA_FILE is set, so ${PREFIX}URL must begin with https://.`);
  const timeoutMs = parseDuration(timeout ?? '20s');
  if (!(timeoutMs > 0 && timeoutMs <= LONGEST_TIMEOUT_MS))
    throw new UsageError(`${PREFIX}TIMEOUT ${DURATION_RULE}, from 1ms to 1m.`);
  return {
    urls,
    credentials: username && password ? { username, password } : undefined,
    apiKey,
    ca: caFile && certificates(caFile),
    timeoutMs,
  };
}
