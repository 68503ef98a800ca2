import { DEFAULT_SPACE } from '../../../contract/names.ts';
import type { GraphName } from '../../../contract/names.ts';

/** A request's target, in the one form that the gateway and the engine read alike. */
export interface Path {
  /** The first segment. */
  root: string;
  graph: GraphName | undefined;
  /** Under a graph, the next two segments. */
  area: string | undefined;
  part: string | undefined;
  /** Without its question mark. */
  query: string;
  /** What to send. */
  target: string;
}

const PLAIN = /^[\w.-]*$/;
const DOTS = /^(\.|%2e){1,2}(;|$)/i;
/** Outside /graphspaces the engine decodes a path and then parses it again. */
const HIDDEN_STRUCTURE = /%(2f|5c|25|3b|3f|23)|\\/i;
/** Most requests: under a graph, and with nothing to refuse or remove. One match costs far less than a walk. */
const IN_FORM =
  /^\/graphspaces\/([\w-]+)\/graphs\/([\w-]+)\/([\w-]+)(?:\/([\w-]+)(?:\/(?!\.|%2[eE])[!"$-.0->@-\xff]+)*)?(?:\?([!"$-\xff]*))?$/;

/** A segment that steers routing, without its matrix parameters and escapes. */
function word(segment: string): string | undefined {
  if (PLAIN.test(segment)) return segment;
  const decoded = segment
    .replace(/;.*/s, '')
    .replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return decoded && PLAIN.test(decoded) ? decoded : undefined;
}

/** Whether the segment after `before` steers routing. Later ones are users' text, and stay as sent. */
function steers(before: readonly string[]): boolean {
  if (before.length === 0) return true;
  if (before[0] !== 'graphspaces') return false;
  if (before.length <= 2) return true;
  return (
    before[2] === 'graphs' && (before.length <= 4 || (before.length === 5 && before[4] === 'jobs'))
  );
}

/** The path, or the rule that it breaks. */
export function readPath(target: string): Path | string {
  const match = IN_FORM.exec(target);
  if (!match) return putInForm(target);
  const graph = { space: match[1] ?? '', name: match[2] ?? '' };
  const query = match[5] ?? '';
  return { root: 'graphspaces', graph, area: match[3], part: match[4], query, target };
}

function putInForm(target: string): Path | string {
  if (!target.startsWith('/') || /[^!-\xff]|#/.test(target)) {
    return 'must start with a slash, and hold no fragment, space or control character';
  }
  const mark = target.indexOf('?');
  const path = mark < 0 ? target : target.slice(0, mark);
  const segments: string[] = [];
  for (const raw of path.split('/')) {
    if (raw === '') continue;
    if (DOTS.test(raw)) return 'must not hold the segments . or ..';
    if (!steers(segments)) {
      if (segments[0] !== 'graphspaces' && HIDDEN_STRUCTURE.test(raw)) {
        return 'must not hold an escaped separator outside /graphspaces and /graphs';
      }
      segments.push(raw);
      continue;
    }
    const plain = word(raw);
    if (plain === undefined) return 'must name routes and graphs with letters, digits, _, . and -';
    if (segments.length === 0 && plain === 'graphs') segments.push('graphspaces', DEFAULT_SPACE);
    segments.push(plain);
  }

  const [root = '', space = '', collection, name, area, part] = segments;
  const inGraph = root === 'graphspaces' && collection === 'graphs' && name !== undefined;
  const ending = segments.length > 0 && path.endsWith('/') ? '/' : '';
  return {
    root,
    graph: inGraph ? { space, name } : undefined,
    area: inGraph ? area : undefined,
    part: inGraph ? part : undefined,
    query: target.slice(path.length + 1),
    target: `/${segments.join('/')}${ending}${target.slice(path.length)}`,
  };
}

export function graphTarget({ space, name }: GraphName): string {
  return `/graphspaces/${space}/graphs/${name}`;
}
