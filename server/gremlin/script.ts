/** A Groovy script, read only as far as routing needs. */
export interface Script {
  /** Its code, with comments removed and each string replaced by its number in quotes: `'0'`. */
  code: string;
  strings: string[];
}

function endOfString(text: string, from: number, quote: string): number {
  for (let at = from; at < text.length; at++) {
    if (text[at] === '\\') at++;
    else if (text.startsWith(quote, at)) return at;
  }
  return text.length;
}

/** Takes users' text out of a script, so that no value in it is taken for a name or a call. */
export function readScript(text: string): Script {
  const opening = /'''|"""|['"]|\/\/|\/\*/g;
  const strings: string[] = [];
  let code = '';
  let at = 0;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const [mark] = found;
    code += text.slice(at, found.index);
    if (mark.startsWith('/')) {
      const closing = mark === '//' ? '\n' : '*/';
      const end = text.indexOf(closing, opening.lastIndex);
      at = end < 0 ? text.length : end + closing.length;
      code += '\n';
    } else {
      const end = endOfString(text, opening.lastIndex, mark);
      code += `'${strings.push(text.slice(opening.lastIndex, end)) - 1}'`;
      at = end + mark.length;
    }
    opening.lastIndex = at;
  }
  return { code: code + text.slice(at), strings };
}

/** The variables that code reads and never sets, each with the members that it takes of them. */
export function freeVariables(code: string): Map<string, Set<string>> {
  const free = new Map<string, Set<string>>();
  const set = new Set<string>();
  const word = /(\.\s*)?([\w$]+)(?=\s*(?:\??\.\s*([\w$]{1,64})|(=(?![=~])|->|in\s)|([(:]))|)/g;
  for (const [, dot, name = '', member, setter, callOrKey] of code.matchAll(word)) {
    if (dot || callOrKey || /^\d/.test(name)) continue;
    if (setter) set.add(name);
    else free.set(name, (free.get(name) ?? new Set<string>()).add(member ?? ''));
  }
  for (const name of set) free.delete(name);
  return free;
}
