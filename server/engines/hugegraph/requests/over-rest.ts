// REST /gremlin forwards over pooled connections, on which an unknown alias is answered twice. From then on
// callers get each other's answers. So a request goes there with no aliases, and its answer must carry its nonce.
import { randomUUID } from 'node:crypto';
import { stringify } from 'lossless-json';
import { saysUnbound } from '../../../gremlin/aliases.ts';
import { jsonObject } from '../../../runtime/json.ts';
import type { JsonObject } from '../../../runtime/json.ts';
import { complaint, jsonReply } from '../../json-reply.ts';
import type { Reply, Sending, Translation } from '../../protocol.ts';
import { NOT_OVER_REST } from '../client/basic.ts';
import { isStray } from '../client/failures.ts';
import { read } from '../scripts/scripts.ts';
import { errorReply } from './replies.ts';

/** On one line, so that an error's line number is off by just one. */
const PREFIX = read('caller')
  .replace(/^ *\/\/.*\n/gm, '')
  .replace(/(?<=[^{\n])\n */g, '; ')
  .replace(/\n */g, ' ');
const ANY_NONCE = /graphwarden-[\da-f-]{36}/;
const NOT_OWN =
  "The server answered with another request's result, which is withheld. The request may or may not have run.";

function translationOf(nonce: string, needsPort: boolean): Translation {
  const notOwn = (): Reply => errorReply(502, 'urn:graphwarden:problem:replica-failed', NOT_OWN);
  const unbound = (reply: Reply): boolean =>
    saysUnbound(complaint(reply)) && complaint(reply).endsWith(nonce);
  return {
    requestHeaders: ({ authorization }) => [
      ...['content-type', 'application/json', 'accept', 'application/json'],
      ...(authorization === undefined ? [] : ['authorization', authorization]),
    ],
    responseHeaders: {},
    unbound,
    unwrap(reply) {
      const text = reply.body.toString();
      const own = text.replace(new RegExp(`(?<="data":\\[)"${nonce}",?`), '');
      return own === text ? notOwn() : { ...reply, body: Buffer.from(own) };
    },
    translate(reply) {
      const message = complaint(reply);
      if (needsPort && reply.status === 401 && !jsonObject(reply.body)?.message)
        return errorReply(401, '', NOT_OVER_REST);
      if (unbound(reply)) return errorReply(400, '', message.slice(0, -nonce.length).trim());
      // An error from before or after the script, such as a timeout, has no nonce.
      const signed = ANY_NONCE.exec(reply.body.toString())?.[0];
      if (signed ? signed !== nonce : isStray(message)) return notOwn();
      const error = jsonObject(reply.body);
      if (!signed || !error) return reply;
      return jsonReply(reply.status, {
        ...error,
        cause: String(error.cause).replace(/, java\.lang\.Throwable\]$/, ']'),
      });
    },
  };
}

export function overRest(
  request: JsonObject,
  aliases: ReadonlyMap<string, string>,
  needsPort: boolean,
): Omit<Sending, 'graphs' | 'provisioner'> {
  const nonce = `graphwarden-${randomUUID()}`;
  const { gremlin, bindings } = request;
  const body = {
    ...request,
    // Whatever is no script is left for the server to refuse in its own words.
    gremlin: typeof gremlin === 'string' && gremlin ? `${PREFIX}\n${gremlin}` : undefined,
    aliases: {},
    bindings: {
      ...(bindings as object),
      graphwardenNonce: nonce,
      graphwardenAliases: Object.fromEntries(aliases),
    },
  };
  return {
    port: 'rest',
    method: 'POST',
    target: '/gremlin',
    body: Buffer.from(stringify(body) ?? ''),
    translation: translationOf(nonce, needsPort),
  };
}
