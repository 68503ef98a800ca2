import { routeUrl } from '../../server/client/api.ts';
import { hideSecrets } from '../../server/contract/schema/spec.ts';
import type { CreateCall } from './draft.ts';

function quoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/**
 * A create as a POSIX shell command, with its secrets left out. The body is a quoted here-document: the
 * shell expands nothing in it, no line of JSON can end it, and it stays off curl's command line.
 */
export function curlFor(
  origin: string,
  { params, query, body }: CreateCall,
  withToken = false,
): string {
  const token = withToken ? ' \\\n  -H "Authorization: Bearer $GRAPHWARDEN_TOKEN"' : '';
  const command = `curl -X PUT ${quoted(origin + routeUrl('createGraph', { params, query }))}${token}`;
  if (!body) return command;
  const json = JSON.stringify(
    { ...body, config: body.config && hideSecrets(body.config) },
    null,
    2,
  );
  return `${command} \\\n  -H 'Content-Type: application/json' --data-binary @- <<'JSON'\n${json}\nJSON`;
}
