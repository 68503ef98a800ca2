/** The user and password of a PLAIN answer, as an Authorization header. Any other mechanism has none. */
export function basicOfSasl(sasl: string): string | undefined {
  const [, user, password, ...more] = Buffer.from(sasl, 'base64').toString('latin1').split('\0');
  if (!user || password === undefined || more.length) return undefined;
  return `Basic ${Buffer.from(`${user}:${password}`, 'latin1').toString('base64')}`;
}
