import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { API_ROOT } from '../../server/contract/api/route.ts';
import { useSession } from '../access/session.tsx';
import { setParams, useParam } from '../data/address.ts';
import { origin } from '../data/api.ts';
import { ROW } from '../keyboard/rows.ts';
import { CodeBlock, CopyButton } from '../ui/copy.tsx';
import { curlOf } from '../ui/curl.ts';
import { inWords } from '../ui/format.ts';
import { Tag } from '../ui/state-badge.tsx';
import { exampleOf } from './example.ts';
import { Fields, Prose } from './fields.tsx';
import { fieldsOf, schemaIn } from './openapi.ts';
import type { Description, Field, Operation } from './openapi.ts';

interface Props {
  operation: Operation;
  description: Description;
}

const PLACES = { path: 'In the path', query: 'In the query', header: 'Headers' };

function partsOf({ operation, description }: Props): [title: string, fields: Field[]][] {
  const { parameters = [], requestBody, responses } = operation;
  const successes = Object.keys(responses).filter((status) => status !== 'default');
  const fieldsIn = (schema = {}): Field[] => fieldsOf(schema, description);
  const given = Object.entries(PLACES).map(([place, title]): [string, Field[]] => [
    title,
    parameters
      .filter((parameter) => parameter.in === place)
      .map(({ name, schema, required, description = schema.description }) => ({
        name,
        schema: { ...schema, description },
        notes: required ? [] : ['optional'],
      })),
  ]);
  const body: [string, Field[]] = [
    requestBody?.required ? 'Body' : 'Body, optional',
    fieldsIn(schemaIn(requestBody?.content)),
  ];
  return [
    ...[...given, body].filter(([, fields]) => fields.length),
    [`Answer: ${successes.join(', ')}`, fieldsIn(schemaIn(responses[successes[0] ?? '']?.content))],
  ];
}

function Example({ operation, description }: Props): ReactNode {
  const call = exampleOf(operation, description, useParam('cluster') ?? 'local');
  const curl = curlOf(origin, call, Boolean(useSession().session?.name));
  return (
    <div className="flex items-start rounded-md border bg-surface">
      <div className="min-w-0 flex-1">
        <CodeBlock>{curl}</CodeBlock>
      </div>
      <CopyButton text={curl} what="the example" />
    </div>
  );
}

function Parts(props: Props): ReactNode {
  const { method, path, operationId } = props.operation;
  return (
    <div className="space-y-4 border-t bg-page px-4 py-3 sm:pl-10">
      <div className="flex items-center gap-2">
        <p className="min-w-0 flex-1 text-xs leading-5 wrap-anywhere">
          <code>
            {method} {path}
          </code>
          <span className="block text-muted">
            In the client: <code>api.{operationId}</code>
          </span>
        </p>
        <CopyButton text={path} what="the path" />
      </div>
      <Example {...props} />
      {partsOf(props).map(([title, fields], place, parts) => (
        <div key={title}>
          <h3 className="border-b border-edge pb-1 font-semibold">{title}</h3>
          {fields.length ? (
            <Fields
              fields={fields}
              description={props.description}
              bounds={place < parts.length - 1}
            />
          ) : (
            <p className="py-1.5 text-muted">It has no fields.</p>
          )}
        </div>
      ))}
    </div>
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

/** One operation. The one that was opened last is in the address, so that it can be linked to. */
export function OperationRow({ linked, ...props }: Props & { linked: boolean }): ReactNode {
  const { method, path, summary, description, operationId, tags = [] } = props.operation;
  const [arrived] = useState(linked);
  const [open, setOpen] = useState(linked);
  return (
    <div {...ROW} ref={arrived ? reveal : undefined} className="not-first:border-t">
      <button
        type="button"
        data-opens
        aria-expanded={open}
        onClick={() => {
          setOpen(!open);
          if (!open || linked) setParams({ operation: open ? undefined : operationId });
        }}
        className="flex w-full items-start gap-2.5 px-4 py-2 text-left -outline-offset-2 hover:bg-page"
      >
        <ChevronRight className={`mt-0.75 text-muted ${open ? 'rotate-90' : ''}`} />
        <code className="w-12 shrink-0 text-xs leading-5 font-semibold">{method}</code>
        <span className="min-w-0 flex-1">
          <span className="block font-medium">
            <Prose>{summary}</Prose>
          </span>
          <code className="block text-xs text-muted wrap-anywhere">
            {path.replace(API_ROOT, '')}
          </code>
        </span>
        <span className="max-sm:hidden">
          {tags.map((tag) => (
            <Tag key={tag}>{inWords(tag)}</Tag>
          ))}
        </span>
      </button>
      {open && description && (
        <p className="max-w-prose px-4 pb-2 pl-10.5">
          <Prose>{description}</Prose>
        </p>
      )}
      {open && <Parts {...props} />}
    </div>
  );
}
