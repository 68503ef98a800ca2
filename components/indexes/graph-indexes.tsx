import type { ReactNode } from 'react';
import type { IndexView } from '../../server/contract/indexes/status.ts';
import type { GraphView } from '../../server/contract/state/views.ts';
import { useLatest } from '../data/index-feed.ts';
import { useRead } from '../data/use-read.ts';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { fixedRows } from '../ui/steady-rows.ts';
import { ACTION_COLUMN, Table } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { PauseOrResume } from './index-controls.tsx';
import { NAME_COLUMN, STATUS_COLUMNS } from './index-list.tsx';
import { TrialPanel } from './trial-panel.tsx';

const COLUMNS: Column<IndexView>[] = [
  NAME_COLUMN,
  ...STATUS_COLUMNS,
  { ...ACTION_COLUMN, cell: (index) => <PauseOrResume index={index} /> },
];

/** It takes no room on the page of a graph that has no search index. */
export function GraphIndexes({ graph }: { graph: GraphView }): ReactNode {
  const { cluster, space, name, schema } = graph;
  const enabled = Object.keys(schema?.search ?? {}).length > 0;
  const query = useRead(
    'listIndexes',
    { params: { cluster }, query: { space, name } },
    { enabled },
  );
  const latest = useLatest();
  if (!enabled) return null;
  const indexes = query.data?.items.map(latest) ?? [];
  return (
    <>
      <Panel title="Search indexes">
        <Loaded query={query} what="the indexes">
          {() =>
            indexes.length ? (
              <Table
                what="the indexes"
                columns={COLUMNS}
                rows={fixedRows(indexes, ({ uid }) => uid)}
              />
            ) : (
              <Empty title="No index is kept for this graph" />
            )
          }
        </Loaded>
      </Panel>
      <TrialPanel graph={graph} indexes={indexes} />
    </>
  );
}
