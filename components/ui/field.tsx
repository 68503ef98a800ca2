import { CircleX } from 'lucide-react';
import { useId } from 'react';
import type { ReactNode } from 'react';

interface Props {
  label: string;
  hint?: ReactNode;
  errors?: string[];
  value: string;
  onChange: (value: string) => void;
  placeholder?: string;
  /** Makes it a text area. */
  rows?: number;
  suggestions?: string[];
  autoFocus?: boolean;
  type?: 'password';
}

const ERRORS_SHOWN = 5;

/** A field for names and JSON, with what is wrong with it underneath. */
export function Field({
  label,
  hint,
  errors = [],
  onChange,
  rows,
  suggestions,
  ...rest
}: Props): ReactNode {
  const id = useId();
  const shared = {
    ...rest,
    id,
    spellCheck: false,
    autoComplete: 'off',
    autoCapitalize: 'off',
    'aria-invalid': errors.length > 0,
    'aria-describedby': `${id}-notes`,
    onChange: (event: { target: { value: string } }): void => onChange(event.target.value),
  };
  return (
    <div className="min-w-0 space-y-1.5">
      <label htmlFor={id} className="block font-medium wrap-anywhere">
        {label}
      </label>
      {rows ? (
        <textarea
          {...shared}
          rows={rows}
          className="control block w-full py-2 font-mono text-xs leading-5"
        />
      ) : (
        <input
          {...shared}
          list={suggestions && `${id}-list`}
          className="control w-full font-mono"
        />
      )}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
      <FieldNotes id={`${id}-notes`} errors={errors} hint={hint} />
    </div>
  );
}

export function FieldNotes({
  id,
  errors,
  hint,
}: {
  id: string;
  errors: string[];
  hint: ReactNode;
}): ReactNode {
  return (
    <div id={id} aria-live="polite" className="space-y-1 text-xs text-muted">
      {errors.slice(0, ERRORS_SHOWN).map((error, place) => (
        <p key={place} className="flex gap-1.5 text-bad wrap-anywhere">
          <CircleX className="mt-px" />
          {error}
        </p>
      ))}
      {errors.length > ERRORS_SHOWN && <p>and {errors.length - ERRORS_SHOWN} more</p>}
      {!errors.length && hint}
    </div>
  );
}

interface SelectProps {
  label: string;
  value: string;
  choices: string[];
  onChange: (value: string) => void;
}

export function Select({ label, value, choices, onChange }: SelectProps): ReactNode {
  const id = useId();
  return (
    <div className="min-w-0 space-y-1.5">
      <label htmlFor={id} className="block font-medium">
        {label}
      </label>
      <select
        id={id}
        className="control w-full font-mono"
        value={value}
        onChange={({ target }) => onChange(target.value)}
      >
        {choices.map((choice) => (
          <option key={choice} value={choice}>
            {choice}
          </option>
        ))}
      </select>
    </div>
  );
}
