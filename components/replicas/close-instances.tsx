import { Unplug } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { INSTANCES_SHOWN } from '../../server/contract/instance.ts';
import { api } from '../data/api.ts';
import { useCluster, useObserveReason } from '../data/cluster.ts';
import { useRead } from '../data/use-read.ts';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';

export function CloseInstances(): ReactNode {
  const params = { cluster: useCluster().name };
  const { data, error } = useRead('listDeadInstances', {
    params,
    query: { limit: INSTANCES_SHOWN },
  });
  // Chosen at the opening, so that an instance which appears while the list is being read is not closed unseen.
  const [chosen, setChosen] = useState<string[]>([]);
  const dead = data?.items ?? [];
  const instances = [...new Set(dead.map(({ id }) => id))].filter((id) => chosen.includes(id));
  return (
    <FormDialog
      trigger={
        <Button
          look="primary"
          icon={Unplug}
          blocked={useObserveReason()}
          disabled={!data && !error}
        >
          Close instances
        </Button>
      }
      title="Close these instances?"
      description="Schema changes and drops stop waiting for them. Every running server is asked first, and nothing is closed if one claims any. Leave out those of other programs that still have the graph open: they could miss a new index."
      submit={`Close ${instances.length} ${instances.length === 1 ? 'instance' : 'instances'}`}
      look="danger"
      valid={instances.length > 0}
      onOpen={() => setChosen(dead.map(({ id }) => id))}
      run={() => api.closeInstances({ params, query: { timeout: '2m' }, body: { instances } })}
      done="The instances are closed."
    >
      {error && (
        <Callout tone="bad" title="The instances could not be listed">
          {error.message}
        </Callout>
      )}
      {data && dead.length === 0 && <p className="text-muted">None is left open.</p>}
      <ul className="max-h-72 space-y-2 overflow-y-auto">
        {dead.map(({ id, graph, openedAt, stuckIndexes }) => (
          <li key={`${graph} ${id}`}>
            <label className="flex items-start gap-2 wrap-anywhere">
              <input
                type="checkbox"
                className="mt-1"
                checked={chosen.includes(id)}
                onChange={({ target }) =>
                  setChosen(target.checked ? [...chosen, id] : chosen.filter((one) => one !== id))
                }
              />
              <span>
                <span className="font-mono">{id}</span>
                <span className="block text-muted">
                  {graph}, opened {new Date(openedAt).toLocaleString()}
                  {stuckIndexes.length > 0 && `. Stuck: ${stuckIndexes.join(', ')}`}
                </span>
              </span>
            </label>
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}
