import type { ReactNode } from 'react';
import { indexBackend, indexMode } from '../../server/contract/spec.ts';
import type { IndexBackend, IndexMode } from '../../server/contract/spec.ts';
import { BACKEND_WORDS, MODE_WORDS } from '../indexes/figures.ts';
import { inWords } from '../ui/format.ts';
import { ChoiceCards } from './choice-cards.tsx';

const NEEDS: Record<IndexBackend, string> = {
  postgres: 'Full-text search, with nothing to set up',
  opensearch: 'Servers and indexers need its address',
};

const BACKENDS = indexBackend.options.map((value) => ({
  value,
  label: BACKEND_WORDS[value],
  description: NEEDS[value],
}));

const MODES = indexMode.options.map((value) => ({
  value,
  label: inWords(value),
  description: MODE_WORDS[value],
}));

interface Bound<T> {
  value: T;
  onChange: (value: T) => void;
}

/** They also hold for the search indexes that the graph gets later. */
export function IndexChoices(props: {
  backend: Bound<IndexBackend>;
  mode: Bound<IndexMode>;
}): ReactNode {
  return (
    <>
      <ChoiceCards legend="Search backend" {...props.backend} choices={BACKENDS} />
      <ChoiceCards legend="Index mode" {...props.mode} choices={MODES} />
    </>
  );
}
