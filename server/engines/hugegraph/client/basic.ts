export const NOT_OVER_REST =
  'REST /gremlin cannot take this password, whose Base64 holds + or /. Choose another, or open the Gremlin port.';

/** REST decodes credentials with the usual alphabet, and passes them on to the Gremlin port as they are. */
export function needsGremlinPort(authorization = ''): boolean {
  return /^Basic .*[+/]/.test(authorization);
}

/** The Gremlin port of 1.7.0 decodes Basic credentials with the alphabet of URLs. */
export function forGremlinPort(authorization: string): string {
  return authorization.replaceAll('+', '-').replaceAll('/', '_');
}
