import { Unplug } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import type { ENGINE_ROUTES } from '../../server/contract/routes.ts';
import type { RemedyForm } from '../../server/engines/descriptor.ts';
import { api } from '../data/api.ts';
import { useCluster, useObserveReason } from '../data/cluster.ts';
import type { Read } from '../data/reads.ts';
import { useRead } from '../data/use-read.ts';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';

type EngineRoute = keyof typeof ENGINE_ROUTES;

/** The button of a remedy that only one engine has, in that engine's words. */
export function EngineRemedy({ route, form }: { route: EngineRoute; form: RemedyForm }): ReactNode {
  const params = { cluster: useCluster().name };
  const { data, error } = useRead(form.list as EngineRoute & Read, {
    params,
    query: { limit: form.most },
  });
  // Chosen at the opening, so that what appears while the list is being read is not acted on unseen.
  const [chosen, setChosen] = useState<string[]>([]);
  const items = data?.items.map((item) => ({ id: item.id, note: form.noteOf(item) })) ?? [];
  const ids = [...new Set(items.map(({ id }) => id))].filter((id) => chosen.includes(id));
  const run = api[route] as (input: object) => Promise<unknown>;
  return (
    <FormDialog
      trigger={
        <Button
          look="primary"
          icon={Unplug}
          blocked={useObserveReason()}
          disabled={!data && !error}
        >
          {form.label}
        </Button>
      }
      title={form.title}
      description={form.description}
      submit={form.submit(ids.length)}
      look="danger"
      valid={ids.length > 0}
      onOpen={() => setChosen(items.map(({ id }) => id))}
      run={() => run({ params, query: { timeout: '2m' }, body: form.bodyOf(ids) })}
      done={form.done}
    >
      {error && (
        <Callout tone="bad" title="They could not be listed">
          {error.message}
        </Callout>
      )}
      {data && items.length === 0 && <p className="text-muted">None is left.</p>}
      <ul className="max-h-72 space-y-2 overflow-y-auto">
        {items.map(({ id, note }) => (
          <li key={`${id} ${note}`}>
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
                <span className="block text-muted">{note}</span>
              </span>
            </label>
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}
