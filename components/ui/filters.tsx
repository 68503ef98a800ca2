import { Search, X } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { setParams, useChoices, useParam } from '../data/address.ts';
import { focusFirstRow } from '../keyboard/rows.ts';
import { Button } from './button.tsx';
import { formatCount, inWords } from './format.ts';

export function FilterBar({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap items-center gap-2">{children}</div>;
}

export function SearchFilter({ param, label }: { param: string; label: string }): ReactNode {
  const inAddress = useParam(param) ?? '';
  // The address follows a keystroke a moment later, too late to control the input.
  const [typed, setTyped] = useState<string>();
  return (
    <div className="relative min-w-36 max-sm:flex-1 sm:w-60">
      <Search className="absolute top-1/2 left-2.5 -translate-y-1/2 text-muted" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={100}
        aria-keyshortcuts="/"
        spellCheck={false}
        autoCapitalize="off"
        className="control peer w-full pl-8"
        value={typed ?? inAddress}
        onBlur={() => setTyped(undefined)}
        onKeyDown={(event) => {
          const { key, currentTarget: input } = event;
          if (key === 'Escape' && !input.value) input.blur();
          if (key === 'ArrowDown' && focusFirstRow(input)) event.preventDefault();
        }}
        onChange={({ target }) => {
          setTyped(target.value);
          setParams({ [param]: target.value });
        }}
      />
      <kbd
        aria-hidden
        className="pointer-events-none absolute top-1/2 right-1.5 -translate-y-1/2 peer-not-placeholder-shown:hidden peer-focus:hidden max-md:hidden"
      >
        /
      </kbd>
    </div>
  );
}

interface SelectProps {
  param: string;
  label: string;
  /** The words for no filter. */
  any: string;
  choices: readonly string[];
  wordsFor?: (choice: string) => string;
}

export function SelectFilter({
  param,
  label,
  any,
  choices,
  wordsFor = inWords,
}: SelectProps): ReactNode {
  return (
    <select
      aria-label={label}
      className="control field-sizing-content max-w-full max-sm:grow max-sm:px-1.5"
      value={useParam(param) ?? ''}
      onChange={({ target }) => setParams({ [param]: target.value })}
    >
      <option value="">{any}</option>
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {wordsFor(choice)}
        </option>
      ))}
    </select>
  );
}

interface TabsProps<T> {
  label: string;
  current: T | T[];
  tabs: { value: T; label: string; count?: number }[];
}

export function TabFilter({
  param,
  ...rest
}: TabsProps<string | undefined> & { param: string }): ReactNode {
  return <Tabs {...rest} onChoose={(value) => setParams({ [param]: value })} />;
}

/** Several can be chosen. With none chosen, all count. */
export function ManyFilter({
  param,
  label,
  choices,
}: Pick<SelectProps, 'param' | 'label' | 'choices'>): ReactNode {
  const chosen = useChoices(param, choices);
  const toggled = (value: string): string[] =>
    choices.filter((one) => chosen.includes(one) !== (one === value));
  const tabs = choices.map((value) => ({ value, label: inWords(value) }));
  return (
    <Tabs
      label={label}
      current={chosen}
      tabs={tabs}
      onChoose={(value) => setParams({ [param]: toggled(value).join() })}
    />
  );
}

export function Tabs<T extends string | undefined>({
  label,
  current,
  tabs,
  onChoose,
}: TabsProps<T> & { onChoose: (value: NoInfer<T>) => void }): ReactNode {
  return (
    <div
      role="group"
      aria-label={label}
      className="flex max-w-full overflow-x-auto rounded-md border bg-sunken p-0.5"
    >
      {tabs.map(({ value, label, count }) => (
        <button
          key={label}
          type="button"
          aria-pressed={Array.isArray(current) ? current.includes(value) : current === value}
          onClick={() => onChoose(value)}
          className="h-8 rounded px-2.5 font-medium whitespace-nowrap -outline-offset-2 md:h-6.5 text-muted hover:text-ink aria-pressed:bg-surface aria-pressed:text-ink aria-pressed:shadow-xs aria-pressed:ring aria-pressed:ring-edge"
        >
          {label}
          {count !== undefined && (
            <span className="font-normal text-muted tabular-nums">&ensp;{formatCount(count)}</span>
          )}
        </button>
      ))}
    </div>
  );
}

/** The graph and replica that a link has narrowed a list to. */
export function useSubjectFilter(): Record<'space' | 'name' | 'replica', string | undefined> {
  return { space: useParam('space'), name: useParam('name'), replica: useParam('replica') };
}

export function SubjectFilter(): ReactNode {
  return Object.entries(useSubjectFilter()).map(([param, value]) => {
    const words = `${param === 'name' ? 'Graph' : inWords(param)}: ${value}`;
    return (
      value && (
        <Button
          key={param}
          aria-label={`Remove filter ${words}`}
          onClick={() => setParams({ [param]: undefined })}
        >
          {words} <X />
        </Button>
      )
    );
  });
}
