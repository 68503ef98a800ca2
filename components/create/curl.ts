import { routeUrl } from '../../server/client/api.ts';
import { hideSecrets } from '../../server/contract/schema/spec.ts';
import { curlOf } from '../ui/curl.ts';
import type { CreateCall } from './draft.ts';

/** A create as a shell command, with its secrets left out. */
export function curlFor(
  origin: string,
  { params, query, body }: CreateCall,
  withToken = false,
): string {
  const shown = body && { ...body, config: body.config && hideSecrets(body.config) };
  return curlOf(
    origin,
    { method: 'PUT', target: routeUrl('createGraph', { params, query }), body: shown },
    withToken,
  );
}
