import { createReadStream } from 'node:fs';
import { FileError } from '../../contract/files/file-error.ts';
import { UserText } from '../../contract/files/user-text.ts';
import { codeOf, messageOf } from '../../runtime/errors.ts';
import { decode } from './decode.ts';

const MAX_MB = 4;

function textOf(name: string, bytes: Uint8Array): string {
  try {
    return decode(bytes);
  } catch (error) {
    throw new FileError([{ field: name, rule: `cannot be read: ${messageOf(error)}` }]);
  }
}

export class UserFile extends UserText {
  /** `-` is standard input. */
  static async read(path: string): Promise<UserFile> {
    const name = path === '-' ? 'standard input' : path;
    const chunks: Buffer[] = [];
    let size = 0;
    try {
      for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
        chunks.push(chunk as Buffer);
        size += (chunk as Buffer).length;
        if (size > MAX_MB << 20) throw new Error(`it is larger than ${MAX_MB} MB`);
      }
    } catch (error) {
      const why = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
      throw new FileError([{ field: name, rule: `cannot be read: ${why}` }]);
    }
    return new UserFile(name, Buffer.concat(chunks));
  }

  constructor(name: string, bytes: Uint8Array) {
    super(name, textOf(name, bytes));
  }
}
