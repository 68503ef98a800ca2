import { limits } from '../contract/limits.ts';
import { deadlineIn, scriptWithDeadline } from './deadline.ts';
import { shapeOfScript } from './shape.ts';

const WRITES =
  /\b(?:add[A-Z]\w*|merge[VE]|property|drop|remove|commit|create|append|eliminate|clear\w*|truncate\w*|make\w*|openManagement|io) ?\(|(?<![.\w])(?:create|merge|set|delete|remove)\b/i;
const NO_TRAVERSAL =
  /[;{]|\) \w|\.(?:next|tryNext|hasNext|to[A-Z]\w*|iterate|explain|profile|tx|close|get[A-Z]\w*)\(/;

/** A guess from the words of Gremlin or Cypher, which keeps a slip from running on every replica. */
export function mayWrite(script: string): boolean {
  return WRITES.test(shapeOfScript(script));
}

/** With a deadline, and with a limit where it is one traversal that only reads. */
export function bounded(script: string, deadlineMs: number): string {
  const shape = shapeOfScript(script);
  const takesLimit =
    /^g\..*\.?\w+\(.*\)$/.test(shape) && !NO_TRAVERSAL.test(shape) && !mayWrite(script);
  const limited = takesLimit ? `${script}\n.limit(${limits.consoleRows + 1})` : script;
  return deadlineIn(script) === undefined ? scriptWithDeadline(limited, deadlineMs) : limited;
}
