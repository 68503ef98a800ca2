import { Ban } from 'lucide-react';
import type { ReactNode } from 'react';
import type { GraphName } from '../../server/contract/names.ts';
import { OTHER } from '../../server/contract/queries/requests.ts';
import { useCanOperate } from '../access/role.tsx';
import { api } from '../data/api.ts';
import { useCluster } from '../data/cluster.ts';
import { Button } from '../ui/button.tsx';
import { EngineMessage } from '../ui/callout.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { nameOfGraph } from '../ui/format.ts';
import { GraphLink } from '../ui/links.tsx';
import { Tag } from '../ui/state-badge.tsx';
import type { Column } from '../ui/table.tsx';

interface Request {
  digest: string;
  shape: string;
  graph: string;
  caller: string;
  blocked?: boolean;
}

function graphOf({ graph }: Request): GraphName | undefined {
  const [space = '', name] = graph.split('/');
  return name === undefined ? undefined : { space, name };
}

function GraphCell({ request }: { request: Request }): ReactNode {
  const graph = graphOf(request);
  return graph && <GraphLink graph={graph} />;
}

export const REQUEST_COLUMNS: Column<Request>[] = [
  {
    name: 'Request',
    className: 'min-w-56',
    cell: ({ digest, shape, blocked }) =>
      digest === OTHER ? (
        'Other shapes and callers, too many to tell apart'
      ) : (
        <>
          <code title={shape} className="line-clamp-2 text-xs wrap-anywhere">
            {shape || '(empty)'}
          </code>
          <code className="text-[11px] text-muted">{digest}</code>{' '}
          {blocked && (
            <Tag>
              <Ban /> Blocked
            </Tag>
          )}
        </>
      ),
  },
  {
    name: 'Graph',
    className: 'w-32 whitespace-nowrap',
    cell: (request) => <GraphCell request={request} />,
  },
  {
    name: 'Caller',
    className: 'w-28 min-w-24 text-muted normal-nums wrap-anywhere',
    cell: ({ caller }) => caller,
  },
];

export function BlockDigest({ request }: { request: Request }): ReactNode {
  const { digest, shape, blocked } = request;
  const [cluster, graph] = [useCluster().name, graphOf(request)];
  if (!useCanOperate() || digest === OTHER || blocked) return null;
  return (
    <FormDialog
      trigger={
        <Button look="quiet" icon={Ban}>
          Block
        </Button>
      }
      title={`Block this digest on ${graph ? nameOfGraph(graph) : 'every graph'}?`}
      description="Gateways refuse every new request of this shape, from any caller and with any values, until you unblock it under Guards."
      submit="Block digest"
      look="danger"
      run={() => api.blockDigest({ params: { cluster, digest }, query: graph })}
      done={`Blocked ${digest}.`}
    >
      <EngineMessage>{shape}</EngineMessage>
    </FormDialog>
  );
}
