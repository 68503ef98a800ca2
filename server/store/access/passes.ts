/**
 * A pass lets a coordinator call one cluster's built-in servers for an operator. The operator's own
 * secret would be good everywhere, and any agent's token can register the gateway that the call goes to.
 */
import { createHmac } from 'node:crypto';
import { isSecret } from '../../runtime/credentials.ts';
import type { Grant, Keyring } from './keyring.ts';

const PREFIX = 'gwp_';
const PASS_MS = 60_000;

function passUntil({ token, hash }: Grant, cluster: string, until: number): string {
  const proof = createHmac('sha256', token?.hash ?? hash).update(`${cluster} ${until}`);
  return `${PREFIX}${token?.id ?? ''}.${until}.${proof.digest('base64url')}`;
}

export function passFor(grant: Grant, cluster: string, now = Date.now()): string {
  return passUntil(grant, cluster, now + PASS_MS);
}

/** What the token that a valid pass was made from allows. */
export function redeemPass(
  keyring: Pick<Keyring, 'tokens'>,
  secret: string,
  cluster: string,
): Grant | undefined {
  if (!secret.startsWith(PREFIX)) return undefined;
  const [id, digits] = secret.slice(PREFIX.length).split('.');
  const until = Number(digits);
  if (!(until > Date.now())) return undefined;
  return [...keyring.tokens()].find(
    (grant) => (grant.token?.id ?? '') === id && isSecret(secret, passUntil(grant, cluster, until)),
  );
}
