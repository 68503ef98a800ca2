import { Option } from 'commander';
import { UsageError } from '../runtime/errors.ts';
import { readSecretFile } from './files/secret-file.ts';

/** The flags of every caller of the API. A token is never a flag itself: other users can read command lines. */
export interface TokenFlags {
  tokenFile?: string;
}

export function tokenFileOption(): Option {
  return new Option('--token-file <file>', 'holds the API token, unless GRAPHWARDEN_TOKEN does');
}

function oneToken(source: string, text: string): string {
  if (/^[!-~]+$/.test(text)) return text;
  throw new UsageError(`${source} must hold one token, and nothing else.`);
}

function fromEnvironment(name: string): string | undefined {
  const text = process.env[name]?.trim();
  return text ? oneToken(name, text) : undefined;
}

export function readToken({ tokenFile }: TokenFlags): string | undefined {
  if (tokenFile === undefined) return fromEnvironment('GRAPHWARDEN_TOKEN');
  return oneToken('--token-file', readSecretFile('--token-file', tokenFile).trim());
}

export function metricsToken(): string | undefined {
  return fromEnvironment('GRAPHWARDEN_METRICS_TOKEN');
}
