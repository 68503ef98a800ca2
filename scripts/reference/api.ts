import { z } from 'zod';
import { ProblemError } from '../../server/contract/api/problem.ts';
import type { ProblemCode } from '../../server/contract/api/problem.ts';
import { repeatOf } from '../../server/contract/api/repeats.ts';
import { API_ROOT, CLUSTER, GRAPH, pageQuery } from '../../server/contract/api/route.ts';
import type { Route } from '../../server/contract/api/route.ts';
import { WATCH_PATH } from '../../server/contract/api/watch.ts';
import { eventType } from '../../server/contract/event.ts';
import { operation } from '../../server/contract/operation.ts';
import { routes } from '../../server/contract/routes.ts';
import type { RouteName } from '../../server/contract/routes.ts';
import { keysOf, meanings, membersOf } from './comments.ts';
import { code, codes, page, sentence, table } from './markdown.ts';

const braced = (path: string): string => path.replace(/:(\w+)/g, '{$1}');

function fieldsOf(schema: z.ZodType | undefined): string[] {
  const inner = schema instanceof z.ZodOptional ? schema.unwrap() : schema;
  return inner instanceof z.ZodObject ? Object.keys(inner.shape) : [];
}

function routeRow([name, route]: [string, Route]): string[] {
  const path = braced(route.path.replace(GRAPH, 'G').replace(CLUSTER, 'C'));
  const query = fieldsOf(route.query).filter((key) => !(key in pageQuery.shape));
  const body = fieldsOf(route.body);
  const notes = [
    sentence(route.summary),
    route.description,
    query.length > 0 && `Query: ${codes(query)}.`,
    body.length > 0 && `Body: ${codes(body)}.`,
    !repeatOf(name as RouteName) && 'Not safe to repeat.',
    route.alsoAgent && "An agent's token may call it too.",
  ];
  return [code(`${route.method} ${path}`), code(name), notes.filter(Boolean).join(' ')];
}

function events(): string {
  const groups = new Map<string, string[]>();
  for (const [kind = '', type = ''] of eventType.options.map((one) => one.split('.')))
    groups.set(kind, [...(groups.get(kind) ?? []), type]);
  return table(
    ['Prefix', 'Types'],
    [...groups].map(([kind, types]) => [code(`${kind}.`), codes(types)]),
  );
}

export function apiReference(): string {
  const roles = membersOf('contract/api/access.ts', 'role');
  return page(
    'API',
    `Routes are under \`${API_ROOT}\` on the coordinator's port, and take \`Authorization: Bearer TOKEN\`. Every field is in \`${API_ROOT}/openapi.json\`, which the dashboard shows at \`/reference/\`. Each function is in [the typed client](../clients.md#call-the-api).`,
    `\`C\` stands for \`${braced(CLUSTER)}\`, and \`G\` for \`${braced(GRAPH)}\`. A list takes \`limit\` and \`cursor\`, and answers \`{items, next}\`: pass \`next\` as \`cursor\` until it is null.`,
    ...roles.flatMap(([role, meaning]) => [
      `## Routes for the role ${role}`,
      meaning,
      table(
        ['Route', 'Function', 'Does'],
        Object.entries<Route>(routes)
          .filter(([, route]) => route.role === role)
          .map(routeRow),
      ),
    ]),
    '## Errors',
    'An error is an RFC 9457 problem, whose `code` is stable.',
    table(
      ['Status', 'Code', 'Meaning'],
      keysOf('contract/api/problem.ts', 'PROBLEM_STATUS').map(([name, meaning]) => [
        String(new ProblemError(name as ProblemCode, '').problem.status),
        code(name),
        meaning,
      ]),
    ),
    '## States',
    meanings('A graph', membersOf('contract/state/status.ts', 'graphState')),
    meanings('A binding', membersOf('contract/state/status.ts', 'bindingState')),
    meanings('A replica', membersOf('contract/replica.ts', 'replicaState')),
    meanings(
      'An operation',
      operation.shape.status.options.map((one) => [one.shape.state.value, one.description ?? '']),
    ),
    meanings('A search index', membersOf('contract/indexes/status.ts', 'indexState')),
    meanings('Why it is unprotected', membersOf('contract/indexes/protection.ts', 'logGap')),
    '## Events',
    events(),
    '## The watch',
    `\`${WATCH_PATH}\` is a WebSocket on which the coordinator sends JSON. A position is \`{revision, id}\`. A resume from one that is too old, or of another history, gets a snapshot.`,
    meanings('Parameter', keysOf('contract/api/watch.ts', 'watchQuery')),
    meanings('Message', membersOf('contract/api/watch.ts', 'WatchMessage')),
  );
}
