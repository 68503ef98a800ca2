import { Pencil } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { GraphView } from '../../server/contract/state/views.ts';
import { OperatorOnly } from '../access/role.tsx';
import { addressOf } from '../data/address.ts';
import { useObserveReason } from '../data/cluster.ts';
import { Button, buttonClass } from '../ui/button.tsx';
import { CopyButton } from '../ui/copy.tsx';
import { Empty } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { ChangeIndex } from './index-changes.tsx';
import { SchemaDiagram } from './diagram.tsx';
import { SchemaView } from './schema-view.tsx';

export function SchemaPanel({ graph }: { graph: GraphView }): ReactNode {
  const { cluster, schema, status } = graph;
  const unready =
    !schema || status.state === 'DROPPING' ? 'The graph is being prepared or dropped.' : undefined;
  const blocked = useObserveReason() ?? unready;
  return (
    <Panel
      title="Schema"
      aside={
        <div className="flex flex-wrap gap-1">
          {schema && (
            <CopyButton text={JSON.stringify(schema, null, 2)} what="the schema as JSON" />
          )}
          <OperatorOnly>
            <ChangeIndex graph={graph} goal="build" />
            <ChangeIndex graph={graph} goal="drop" />
            {blocked ? (
              <Button icon={Pencil} blocked={blocked}>
                Edit schema
              </Button>
            ) : (
              <Link
                href={addressOf.schema(cluster, graph)}
                prefetch={false}
                className={buttonClass()}
              >
                <Pencil /> Edit schema
              </Link>
            )}
          </OperatorOnly>
        </div>
      }
    >
      {schema ? (
        <>
          <SchemaDiagram schema={schema} />
          <SchemaView schema={schema} />
        </>
      ) : (
        <Empty title="No replica has reported the schema yet" />
      )}
    </Panel>
  );
}
