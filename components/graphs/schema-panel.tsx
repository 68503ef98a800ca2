import { Plus } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { isProblem } from '../../server/contract/api/problem.ts';
import { diffSchema } from '../../server/contract/schema/diff.ts';
import { mergeSchema } from '../../server/contract/schema/merge.ts';
import { schemaPatch } from '../../server/contract/schema/schema.ts';
import type { GraphView } from '../../server/contract/state/views.ts';
import { OperatorOnly } from '../access/role.tsx';
import { api } from '../data/api.ts';
import { useObserveReason } from '../data/cluster.ts';
import { Button } from '../ui/button.tsx';
import { CopyButton } from '../ui/copy.tsx';
import { Field } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Empty } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { describeErrors, readJson } from './read-json.ts';
import { SchemaView } from './schema-view.tsx';

const EXAMPLE = `{
  "properties": { "email": "text" },
  "vertices": { "person": { "properties": ["email"] } }
}`;

function AddToSchema({ graph }: { graph: GraphView }): ReactNode {
  const { cluster, space, name } = graph;
  const [text, setText] = useState('');
  // The graph as the user saw it. A change by someone else since then must be refused, not built on.
  const [seen, setSeen] = useState(graph);
  const base = seen.schema ?? {};
  const patch = readJson(text, schemaPatch, 'schema');
  const merged = mergeSchema(base, patch.value ?? {});
  const errors = [...patch.errors, ...describeErrors(merged.errors)];
  const changes = diffSchema(merged.schema, base).map(({ section, name, expected, actual }) => {
    if (actual === null) return `adds "${name}"`;
    if (section !== 'search') return `extends "${name}"`;
    return `${expected === null ? 'drops' : 'replaces and refills'} "${name}"`;
  });
  const unpublished = graph.publishedAt === null || graph.status.state === 'DROPPING';

  async function change(): Promise<void> {
    const params = { cluster, space, name };
    try {
      await api.changeSchema({
        params,
        headers: { 'if-match': `"${seen.generation}"` },
        body: { schema: patch.value ?? {} },
      });
    } catch (error) {
      // Once told, the user may send it again, checked against the schema as it is now.
      if (isProblem(error, 'generation-changed')) setSeen(await api.getGraph({ params }));
      throw error;
    }
    setText('');
  }

  return (
    <FormDialog
      trigger={
        <Button
          icon={Plus}
          blocked={
            useObserveReason() ??
            (unpublished ? 'The graph is being prepared or dropped.' : undefined)
          }
        >
          Add to schema
        </Button>
      }
      title={`Add to the schema of ${name}`}
      description={`Based on generation ${seen.generation}. Give only what is new: a label that exists can gain optional properties, and only a search index can be replaced, or dropped with null.`}
      submit="Apply"
      valid={!errors.length && changes.length > 0}
      onOpen={() => setSeen(graph)}
      run={change}
      done={`Changed the schema of ${name}.`}
    >
      <Field
        label="Additions, as JSON"
        rows={9}
        placeholder={EXAMPLE}
        value={text}
        onChange={setText}
        errors={errors}
        hint={
          patch.value &&
          (changes.length ? `This ${changes.join(', ')}.` : 'The schema has all of this already.')
        }
      />
    </FormDialog>
  );
}

export function SchemaPanel({ graph }: { graph: GraphView }): ReactNode {
  return (
    <Panel
      title="Schema"
      aside={
        <div className="flex gap-1">
          {graph.schema && (
            <CopyButton text={JSON.stringify(graph.schema, null, 2)} what="the schema as JSON" />
          )}
          <OperatorOnly>
            <AddToSchema graph={graph} />
          </OperatorOnly>
        </div>
      }
    >
      {graph.schema ? (
        <SchemaView schema={graph.schema} />
      ) : (
        <Empty title="No replica has reported the schema yet" />
      )}
    </Panel>
  );
}
