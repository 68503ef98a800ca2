import { readFileSync } from 'node:fs';
import { messageOf, UsageError } from '../../runtime/errors.ts';
import { decode } from './decode.ts';

/** Without the line break that an editor or `echo` ends it with. */
export function secretIn(path: string): string {
  return decode(readFileSync(path)).replace(/[\r\n]+$/, '');
}

/** Why a file could not be read, without its path: that may be the secret, given in the wrong place. */
export function whyUnread(error: unknown): string {
  return messageOf(error).replace(/^E[A-Z]+: |, \w+ '.*$/gs, '');
}

/** The secret in the file that `flag` names. */
export function readSecretFile(flag: string, path: string): string {
  try {
    return secretIn(path);
  } catch (error) {
    throw new UsageError(`Cannot read ${flag}: ${whyUnread(error)}.`);
  }
}
