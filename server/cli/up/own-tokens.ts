import { hashOf, newSecret } from '../../runtime/credentials.ts';
import type { RunToken } from '../../store/access/keyring.ts';

/** The variable that tells coordinators and built-in servers of them. It holds only hashes. */
const OWN_TOKENS = 'GRAPHWARDEN_UP_TOKENS';

export interface OwnTokens {
  /** For the environment of every part. */
  env: NodeJS.ProcessEnv;
  /** For the calls that `up` makes itself. */
  operator: string;
  /** To add to the environment of a cluster's gateway, agents and built-in servers. */
  envOf(cluster: string): NodeJS.ProcessEnv;
}

/**
 * Tokens for one run of `up`, so that its parts work whether tokens are required or not. They are stored
 * nowhere, and do not make tokens required.
 */
export function ownTokens(clusters: readonly string[]): OwnTokens {
  const operator = newSecret('gw');
  const agents = new Map(clusters.map((cluster) => [cluster, newSecret('gw')]));
  const known: RunToken[] = [
    { role: 'operator', cluster: null, hash: hashOf(operator) },
    ...[...agents].map(([cluster, secret]) => ({
      role: 'agent' as const,
      cluster,
      hash: hashOf(secret),
    })),
  ];
  return {
    // The token of whoever ran `up` is not for its parts.
    env: { [OWN_TOKENS]: JSON.stringify(known), GRAPHWARDEN_TOKEN: '' },
    operator,
    envOf: (cluster) => ({ GRAPHWARDEN_TOKEN: agents.get(cluster) }),
  };
}

/** Those of the `up` that started this part, if one did. */
export function tokensOfUp(): RunToken[] {
  return JSON.parse(process.env[OWN_TOKENS] || '[]') as RunToken[];
}
