import { lazy, Suspense, useId } from 'react';
import type { ReactNode } from 'react';
import type { GraphSchema } from '../../server/contract/schema/schema.ts';
import { dialectOf } from '../../server/engines/list.ts';
import { useCluster } from '../data/cluster.ts';
import { FieldNotes } from '../ui/field.tsx';
import type { CodeProps } from './code-mirror.tsx';
import { suggest } from './completion.ts';

const CodeMirror = lazy(() => import('./code-mirror.tsx'));

interface Props extends Pick<CodeProps, 'value' | 'onChange' | 'mistakes' | 'example'> {
  hint: string;
  /** It has names that the text need not declare, such as a template's. */
  schema: GraphSchema;
  /** The class that gives its height. */
  height: string;
}

export function SchemaEditor({ hint, schema, height, ...code }: Props): ReactNode {
  const id = useId();
  const dialect = dialectOf(useCluster().engine);
  return (
    <div className="min-w-0 space-y-1.5">
      <p id={id} className="font-medium">
        Schema
      </p>
      <div
        className={`rounded-md border ${code.mistakes.length ? 'border-bad' : 'border-edge'} ${height}`}
      >
        <Suspense>
          <CodeMirror
            {...code}
            labelledBy={id}
            describedBy={`${id}-notes`}
            suggest={(text, at) => suggest(text, at, schema, dialect)}
          />
        </Suspense>
      </div>
      <FieldNotes id={`${id}-notes`} errors={code.mistakes.map(({ words }) => words)} hint={hint} />
    </div>
  );
}
