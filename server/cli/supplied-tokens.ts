import { newToken } from '../contract/api/access.ts';
import { fieldErrors } from '../contract/api/problem.ts';
import { hashOf } from '../runtime/credentials.ts';
import { UsageError } from '../runtime/errors.ts';
import type { SuppliedToken } from '../store/access/tokens.ts';
import { readSecretFile } from './files/secret-file.ts';

const ENTRY = /^([^:=]+):([^:=]+)(?::([^:=]+))?=(.*)$/;
const SECRET = /^[\w.~+/=-]{32,512}$/;

/** A mistake is told by the entry's place, never by its text, any part of which may be a secret. */
export function parseSuppliedTokens(source: string, text: string): SuppliedToken[] {
  const entries = text.replace(/^\s*#.*$/gm, '').match(/[^\s,]+/g) ?? [];
  if (!entries.length) throw new UsageError(`${source} holds no token.`);
  const tokens: SuppliedToken[] = [];
  for (const entry of entries) {
    const mistake = (words: string): UsageError =>
      new UsageError(`Entry ${tokens.length + 1} of ${source}: ${words}.`);
    const [, name, role, cluster, secret] = ENTRY.exec(entry) ?? [];
    if (secret === undefined)
      throw mistake('it must be NAME:ROLE=SECRET or NAME:agent:CLUSTER=SECRET');
    const { data, error } = newToken.safeParse({ name, role: role?.toLowerCase(), cluster });
    if (error) {
      const rules = fieldErrors(error, 'entry').map(({ field, rule }) => `${field}: ${rule}`);
      throw mistake(rules.join('; '));
    }
    if (!SECRET.test(secret))
      throw mistake('its secret must be 32 to 512 letters, digits and . _ ~ + / = -');
    const hash = hashOf(secret);
    if (tokens.some((other) => other.name === name || other.hash === hash))
      throw mistake('an earlier entry has the same name or secret');
    tokens.push({ name: data.name, role: data.role, cluster: data.cluster, hash });
  }
  return tokens;
}

export function suppliedTokens(file: string | undefined): SuppliedToken[] | undefined {
  if (file !== undefined)
    return parseSuppliedTokens('--tokens-file', readSecretFile('--tokens-file', file));
  const text = process.env.GRAPHWARDEN_TOKENS;
  return text?.trim() ? parseSuppliedTokens('GRAPHWARDEN_TOKENS', text) : undefined;
}
