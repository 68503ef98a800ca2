import type { ReactNode } from 'react';

interface Props<T> {
  legend: string;
  value: T;
  onChange: (value: T) => void;
  /** `blocked` says why one cannot be chosen. */
  choices: { value: T; label: string; description: string; blocked?: string }[];
}

export function ChoiceCards<T>({ legend, value, onChange, choices }: Props<T>): ReactNode {
  return (
    <fieldset>
      <legend className="mb-1.5 font-medium">{legend}</legend>
      <div className="grid gap-2 sm:grid-cols-2">
        {choices.map((choice) => (
          <label
            key={choice.label}
            className="flex cursor-pointer items-start gap-2.5 rounded-md border px-3 py-2 hover:bg-page has-checked:border-accent has-checked:bg-accent-soft has-disabled:cursor-not-allowed has-disabled:bg-page has-disabled:text-muted"
          >
            <input
              type="radio"
              name={legend}
              checked={choice.value === value}
              disabled={choice.blocked !== undefined}
              onChange={() => onChange(choice.value)}
              className="mt-1 accent-accent"
            />
            <span>
              <span className="block font-medium">{choice.label}</span>
              <span className="block text-xs text-muted">
                {choice.blocked ?? choice.description}
              </span>
            </span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}
