import { shellQuoted } from '../../server/engines/snippets.ts';

export interface HttpCall {
  method: string;
  target: string;
  body: unknown;
}

/**
 * A call as a POSIX shell command. The body is a quoted here-document: the shell expands nothing in it, no line
 * of JSON can end it, and it stays off curl's command line.
 */
export function curlOf(
  origin: string,
  { method, target, body }: HttpCall,
  withToken: boolean,
): string {
  const token = withToken ? ' \\\n  -H "Authorization: Bearer $GRAPHWARDEN_TOKEN"' : '';
  const command = `curl -X ${method} ${shellQuoted(origin + target)}${token}`;
  if (!body) return command;
  return `${command} \\\n  -H 'Content-Type: application/json' --data-binary @- <<'JSON'\n${JSON.stringify(body, null, 2)}\nJSON`;
}
