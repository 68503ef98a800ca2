// Reads what the source says of each member of a list, so that a meaning is written once, beside its name.
import { readFileSync } from 'node:fs';
import ts from 'typescript';
import { code, table } from './markdown.ts';

function first<T extends ts.Node>(node: ts.Node, is: (node: ts.Node) => node is T): T | undefined {
  return is(node) ? node : ts.forEachChild(node, (child) => first(child, is));
}

const isList = (node: ts.Node): node is ts.Node =>
  ts.isArrayLiteralExpression(node) || ts.isUnionTypeNode(node);

/**
 * The members of the declaration `name` in a file under server/, with their comments. They are those of its first
 * array or union, or else the keys of its object.
 */
export function membersOf(file: string, name: string, keys = false): [string, string][] {
  const text = readFileSync(new URL(`../../server/${file}`, import.meta.url), 'utf8');
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  const declared = first(
    source,
    (node): node is ts.Node =>
      (ts.isVariableDeclaration(node) || ts.isTypeAliasDeclaration(node)) &&
      node.name.getText() === name,
  );
  const list = declared && first(declared, keys ? ts.isObjectLiteralExpression : isList);
  if (!list) throw new Error(`server/${file} declares no list ${name}.`);
  let end = list.pos;
  const members: [string, string][] = [];
  ts.forEachChild(list, (member) => {
    const comment = /\/\*\*(.*?)\*\//s.exec(text.slice(end, member.getStart()))?.[1] ?? '';
    const key = keys ? ts.getNameOfDeclaration(member as ts.Declaration) : undefined;
    const word = (key ?? first(member, ts.isStringLiteral))?.getText().replaceAll("'", '');
    members.push([word ?? '', comment.replace(/\s*\n\s*\*\s*/g, ' ').trim()]);
    end = member.end;
  });
  return members;
}

export const keysOf = (file: string, name: string): [string, string][] =>
  membersOf(file, name, true);

export const meanings = (head: string, members: [string, string][]): string =>
  table(
    [head, 'Meaning'],
    members.map(([word, meaning]) => [code(word), meaning]),
  );
