import { readFileSync } from 'node:fs';
import { Option } from 'commander';
import { messageOf, StartError } from '../runtime/errors.ts';

/** The flags of every caller of the API. A token is never a flag itself: other users can read command lines. */
export interface TokenFlags {
  tokenFile?: string;
}

export function tokenFileOption(): Option {
  return new Option('--token-file <file>', 'holds the API token, unless GRAPHWARDEN_TOKEN does');
}

/** An error names neither the path nor the text: either may be a secret, given in the wrong place. */
export function readSecretFile(flag: string, file: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new StartError(`Cannot read ${flag}: ${messageOf(error).replace(/, \w+ '.*$/s, '')}.`);
  }
  // Windows PowerShell redirects output as UTF-16.
  return bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8').trim();
}

function oneToken(source: string, text: string): string {
  if (/^[!-~]+$/.test(text)) return text;
  throw new StartError(`${source} must hold one token, and nothing else.`);
}

function fromEnvironment(name: string): string | undefined {
  const text = process.env[name]?.trim();
  return text ? oneToken(name, text) : undefined;
}

export function readToken({ tokenFile }: TokenFlags): string | undefined {
  if (tokenFile === undefined) return fromEnvironment('GRAPHWARDEN_TOKEN');
  return oneToken('--token-file', readSecretFile('--token-file', tokenFile));
}

export function metricsToken(): string | undefined {
  return fromEnvironment('GRAPHWARDEN_METRICS_TOKEN');
}
