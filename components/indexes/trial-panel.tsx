import { useMutation } from '@tanstack/react-query';
import { Plus, Search } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { indexParams } from '../../server/contract/indexes/status.ts';
import type { IndexView } from '../../server/contract/indexes/status.ts';
import type { GraphName } from '../../server/contract/names.ts';
import { own, propertyShape } from '../../server/contract/schema/schema.ts';
import type { GraphSchema } from '../../server/contract/schema/schema.ts';
import { useCanOperate } from '../access/role.tsx';
import { api } from '../data/api.ts';
import { useCluster, useObserveReason } from '../data/cluster.ts';
import { useRead } from '../data/use-read.ts';
import { Button } from '../ui/button.tsx';
import { CallError } from '../ui/callout.tsx';
import { Field, Select } from '../ui/field.tsx';
import { countOf } from '../ui/format.ts';
import { Panel } from '../ui/panel.tsx';

const FORM = 'min-w-0 space-y-3 p-4';
const FIELDS = 'grid grid-cols-[repeat(auto-fit,minmax(7.5rem,1fr))] gap-x-3 gap-y-1.5';

interface AddProps {
  params: GraphName & { cluster: string };
  schema: GraphSchema;
  /** The label to begin with. */
  first: string;
}

function AddVertex({ params, schema, first }: AddProps): ReactNode {
  const [label, setLabel] = useState(first);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const { properties = [], key = [], required = [] } = own(schema.vertices, label) ?? {};
  const blocked = useObserveReason();
  const add = useMutation({
    mutationFn: () => {
      const given = Object.entries(typed).filter(
        ([name, value]) => value && properties.includes(name),
      );
      return api.addVertex({ params, body: { label, properties: Object.fromEntries(given) } });
    },
    onSuccess: () => setTyped({}),
  });
  function hintOf(name: string): string {
    const { type, cardinality } = propertyShape(own(schema.properties, name) ?? 'text');
    const needed = [...key, ...required].includes(name) ? ', required' : '';
    return (cardinality === 'single' ? type : `JSON list of ${type}`) + needed;
  }
  return (
    <form
      aria-label="Add a vertex"
      className={FORM}
      onSubmit={(event) => {
        event.preventDefault();
        if (!blocked && !add.isPending) add.mutate();
      }}
    >
      <div className={FIELDS}>
        <Select
          label="Label"
          value={label}
          choices={Object.keys(schema.vertices ?? {})}
          onChange={setLabel}
        />
        {properties.map((name) => (
          <Field
            key={name}
            label={name}
            placeholder={hintOf(name)}
            value={own(typed, name) ?? ''}
            onChange={(value) => setTyped({ ...typed, [name]: value })}
          />
        ))}
      </div>
      <div className="flex items-center gap-3">
        <Button type="submit" icon={Plus} blocked={blocked} disabled={add.isPending}>
          Add vertex
        </Button>
        <p role="status" className="min-w-0 text-muted wrap-anywhere">
          {add.data && `Wrote ${add.data.id}. ${add.data.notice ?? ''}`}
        </p>
      </div>
      <CallError error={add.error} />
    </form>
  );
}

function SearchIndex({ indexes }: { indexes: [IndexView, ...IndexView[]] }): ReactNode {
  const [name, setName] = useState('');
  const [text, setText] = useState('');
  const index = indexes.find((one) => one.name === name) ?? indexes[0];
  const search = useMutation({
    mutationFn: async () => ({
      ...(await api.searchIndex({ params: indexParams(index), query: { text: text.trim() } })),
      behind: index.backlog > 0 || index.fill !== null,
    }),
  });
  const { data } = search;
  const count = data?.matches.length ?? 0;
  const found = data?.more ? `Showing the first ${count}.` : `Found ${countOf(count, 'element')}.`;
  return (
    <form
      aria-label="Search"
      className={FORM}
      onSubmit={(event) => {
        event.preventDefault();
        search.mutate();
      }}
    >
      <div className={FIELDS}>
        {indexes.length > 1 && (
          <Select
            label="Index"
            value={index.name}
            choices={indexes.map((one) => one.name)}
            onChange={setName}
          />
        )}
        <Field
          label="Words"
          placeholder="leave empty to list all"
          value={text}
          onChange={setText}
        />
      </div>
      <div className="flex items-center gap-3">
        <Button type="submit" icon={Search} disabled={search.isPending}>
          Search
        </Button>
        <p role="status" className="min-w-0 text-muted">
          {data && `${found}${data.behind ? ' Some writes were still queued.' : ''}`}
        </p>
      </div>
      <CallError error={search.error} />
      {data && count > 0 && (
        <ul aria-label="Matches" className="space-y-1 font-mono text-xs leading-5 wrap-anywhere">
          {data.matches.map(({ id, properties }) => (
            <li key={id}>
              <span className="mr-3 font-medium">{id}</span>{' '}
              <span className="text-muted">
                {Object.entries(properties)
                  .map((pair) => pair.join(': '))
                  .join(' · ')}
              </span>
            </li>
          ))}
        </ul>
      )}
    </form>
  );
}

/** Writes and searches as a client of the gateway would, to see an index at work. */
export function TrialPanel({
  graph,
  indexes,
}: {
  graph: GraphName;
  indexes: IndexView[];
}): ReactNode {
  const params = { cluster: useCluster().name, space: graph.space, name: graph.name };
  const schema = useRead('getGraph', { params }).data?.schema;
  const [index, ...others] = indexes;
  const canOperate = useCanOperate();
  // An engine's own index is written and searched in the engine's language, which the dashboard does not speak.
  if (!schema || !index || !canOperate || index.backend === 'engine') return null;
  const first =
    indexes.find(({ on }) => on === 'vertices')?.label ?? Object.keys(schema.vertices ?? {})[0];
  return (
    <Panel
      title="Try it"
      aside={
        <p className="text-xs text-muted">
          Pause the index, add vertices, and resume to see the backlog drain. These writes are real.
        </p>
      }
    >
      <div className="grid max-lg:divide-y lg:grid-cols-2 lg:divide-x">
        {first !== undefined && <AddVertex params={params} schema={schema} first={first} />}
        <SearchIndex indexes={[index, ...others]} />
      </div>
    </Panel>
  );
}
