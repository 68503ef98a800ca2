// What the audit trail says of a call.
import { DEFAULT_SPACE, graphPath } from '../../contract/names.ts';
import type { RouteName, RouteRequest } from '../../contract/routes.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import { shapeOfScript } from '../../gremlin/shape.ts';
import { isJsonObject } from '../../runtime/json.ts';

type Words = Partial<Record<'cluster' | 'subject' | 'detail', string | undefined>>;
type Texts = Record<string, string | undefined>;

/** A body may hold secrets and users' data, so only fields that are known to hold neither are kept. */
const DETAILS = [
  'role',
  'expiresIn',
  'mode',
  'for',
  'template',
  'label',
  'engine',
  'settings',
  'prune',
  'goal',
  'index',
  'deadlineMs',
  'concurrency',
  'spareThread',
  'language',
  'everyReplica',
];

function detailOf(fields: Record<string, unknown>, names = Object.keys(fields)): string[] {
  return names.flatMap((name) => {
    const value = fields[name];
    if (isJsonObject(value)) return detailOf(value);
    if (value === undefined) return [];
    return `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`;
  });
}

/** The routes whose body says what they are about. A call that was denied early has none. */
const BY_BODY: {
  [N in RouteName]?: (body: RouteRequest<N>['body' & keyof RouteRequest<N>]) => Words;
} = {
  createToken: ({ name, cluster }) => ({ subject: name, cluster: cluster ?? undefined }),
  applyGraphs: ({ graphs }) => ({ subject: graphs.map(graphPath).join(', ') }),
  runQuery: ({ language, text }) => ({ detail: language === 'label' ? '' : shapeOfScript(text) }),
};

export function wordsFor(
  name: RouteName,
  { params, query, body }: { params: unknown; query?: unknown; body?: unknown },
  clusters: ReadonlyMap<string, ClusterState>,
): Words {
  const { cluster, ...rest } = (params ?? {}) as Texts;
  const { space = DEFAULT_SPACE, name: graph } = (query ?? {}) as Texts;
  const path = [...(graph === undefined ? [] : [space, graph]), ...Object.values(rest)].join('/');
  const alert = [...clusters.values()].map(({ alerts }) => alerts.get(rest.id ?? '')).find(Boolean);
  const own = body === undefined ? undefined : BY_BODY[name]?.(body as never);
  const details = detailOf(isJsonObject(body) ? body : {}, DETAILS);
  return {
    cluster: cluster ?? alert?.cluster ?? own?.cluster,
    subject: own?.subject ?? alert?.summary ?? path,
    detail: [...details, own?.detail].filter(Boolean).join(' '),
  };
}
