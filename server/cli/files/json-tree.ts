import jsonc from 'jsonc-parser';
import { Malformed, MAX_DEPTH, TOO_DEEP } from './tree.ts';
import type { Tree } from './tree.ts';

const RULES: Record<string, string> = {
  InvalidSymbol: 'has something that is not JSON; text needs straight double quotes',
  PropertyNameExpected: 'needs a key in double quotes here',
  ValueExpected: 'needs a value here',
  ColonExpected: 'needs a colon here',
  CommaExpected: 'needs a comma before this',
  CloseBraceExpected: 'needs a closing } here',
  CloseBracketExpected: 'needs a closing ] here',
  EndOfFileExpected: 'goes on after the closing }',
  UnexpectedEndOfComment: 'has a comment that is not closed',
  UnexpectedEndOfString: 'has text with no closing quote',
  InvalidEscapeCharacter: 'has a backslash that must be doubled, or be a /',
  InvalidUnicode: 'has a backslash that must be doubled, or be a /',
  InvalidCharacter: 'has a tab or a control character in its text',
};

/** Parses JSON, which may have comments and trailing commas. */
export function jsonTree(text: string): Tree {
  const whole: Tree = { kind: 'list', at: 0, items: [] };
  const open: Tree[] = [whole];
  let key = { key: '', at: 0 };

  function add(tree: Tree): void {
    const parent = open.at(-1);
    if (parent?.kind === 'map') parent.entries.push({ ...key, tree });
    if (parent?.kind === 'list') parent.items.push(tree);
    if (tree.kind !== 'scalar' && open.push(tree) > MAX_DEPTH)
      throw new Malformed(tree.at, TOO_DEEP);
  }

  jsonc.visit(
    text,
    {
      onObjectBegin: (at) => add({ kind: 'map', at, entries: [] }),
      onArrayBegin: (at) => add({ kind: 'list', at, items: [] }),
      onObjectEnd: () => void open.pop(),
      onArrayEnd: () => void open.pop(),
      onObjectProperty: (name, at) => void (key = { key: name, at }),
      onLiteralValue: (value: string | number | boolean | null, at, length) => {
        const source =
          typeof value === 'string' ? value : value === null ? '' : text.slice(at, at + length);
        add({ kind: 'scalar', at, value, source });
      },
      onError: (code, at) => {
        throw new Malformed(at, RULES[jsonc.printParseErrorCode(code)] ?? 'is not valid JSON');
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return whole.items[0] ?? { kind: 'scalar', at: 0, value: null, source: '' };
}
