import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { boundsOf, fieldsOf, typeOf } from './openapi.ts';
import type { Description, Field } from './openapi.ts';

/** Descriptions mark names with backticks, and have no other markup. */
export function Prose({ children }: { children: string }): ReactNode {
  return children.split('`').map((part, place) =>
    place % 2 ? (
      <code key={place} className="text-xs">
        {part}
      </code>
    ) : (
      part
    ),
  );
}

interface Props {
  description: Description;
  /** Shows defaults and bounds, which matter only in what a caller sends. */
  bounds?: boolean;
}

function FieldRow({ field, description, bounds }: Props & { field: Field }): ReactNode {
  const { name, schema, notes } = field;
  const [open, setOpen] = useState(false);
  const inner = fieldsOf(schema, description);
  const label = <code className="text-xs font-semibold">{name}</code>;
  return (
    <li className="py-1.5">
      <div className="grid gap-x-4 sm:grid-cols-[10rem_1fr]">
        {inner.length ? (
          <button
            type="button"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
            className="flex min-h-6 items-center gap-1 self-start text-left hover:text-accent"
          >
            {label} <ChevronRight className={open ? 'rotate-90' : undefined} />
          </button>
        ) : (
          <p className="leading-6">{label}</p>
        )}
        <div className="min-w-0 text-muted">
          <p className="text-xs leading-6">
            <code className="text-ink">{typeOf(schema)}</code>
            <Prose>{['', ...notes, ...(bounds ? boundsOf(schema) : [])].join(' · ')}</Prose>
          </p>
          {schema.description && (
            <p>
              <Prose>{schema.description}</Prose>
            </p>
          )}
        </div>
      </div>
      {open && (
        <div className="mt-1 border-l pl-4">
          <Fields fields={inner} description={description} bounds={bounds} />
        </div>
      )}
    </li>
  );
}

export function Fields({ fields, ...props }: Props & { fields: Field[] }): ReactNode {
  return (
    <ul className="divide-y wrap-anywhere">
      {fields.map((field) => (
        <FieldRow key={field.name} field={field} {...props} />
      ))}
    </ul>
  );
}
