import { Option } from 'commander';
import type { ServerSettings } from '../engines/engine.ts';
import { readSecretFile } from './files/secret-file.ts';

export const DEFAULT_USERNAME = 'admin';

/** How a part signs in to a stock engine. */
export interface LoginFlags {
  username: string;
  passwordFile?: string;
}

export function loginOptions(): Option[] {
  return [
    new Option('--username <name>', "the engine's administrator")
      .default(DEFAULT_USERNAME)
      .env('GRAPHWARDEN_ENGINE_USERNAME'),
    new Option(
      '--password-file <file>',
      'holds the password, unless GRAPHWARDEN_ENGINE_PASSWORD does',
    ),
  ];
}

export function readPassword(file: string | undefined): string | undefined {
  if (file === undefined) return process.env.GRAPHWARDEN_ENGINE_PASSWORD;
  return readSecretFile('--password-file', file);
}

export function engineCredentials(flags: LoginFlags): ServerSettings['credentials'] {
  const password = readPassword(flags.passwordFile);
  return password === undefined ? null : { username: flags.username, password };
}
