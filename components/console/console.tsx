import { useMutation } from '@tanstack/react-query';
import { Play, Server } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { limits } from '../../server/contract/limits.ts';
import type { ConsoleResult, Language, Question } from '../../server/contract/queries/console.ts';
import type { GraphView } from '../../server/contract/state/views.ts';
import { engineNamed } from '../../server/engines/list.ts';
import { api } from '../data/api.ts';
import { useCluster } from '../data/cluster.ts';
import { OperatorPage } from '../graphs/operator-page.tsx';
import { Button } from '../ui/button.tsx';
import { CallError } from '../ui/callout.tsx';
import { Field, Select } from '../ui/field.tsx';
import { Tabs } from '../ui/filters.tsx';
import { Empty } from '../ui/loaded.tsx';
import { Results } from './results.tsx';

const WORDS: Record<Language, string> = { gremlin: 'Gremlin', cypher: 'Cypher', label: 'By label' };

function Form({ graph }: { graph: GraphView }): ReactNode {
  const { cluster, space, name, schema } = graph;
  const { languages = [], stock } = engineNamed(useCluster().engine) ?? {};
  const labels = Object.keys(schema?.vertices ?? {});
  const [language, setLanguage] = useState(languages[0] ?? 'label');
  const [texts, setTexts] = useState({
    gremlin: 'g.V().limit(10)',
    cypher: 'MATCH (n) RETURN n LIMIT 10',
    label: '',
  });
  const [view, setView] = useState('Table');
  // The login is kept only in this page's memory. The coordinator passes it on with each query.
  const [login, setLogin] = useState({ username: '', password: '' });
  const text = language === 'label' ? texts.label || (labels[0] ?? '') : texts[language];
  const setText = (typed: string): void => setTexts({ ...texts, [language]: typed });

  async function ask(question: Question, everyReplica = false): Promise<ConsoleResult[]> {
    const body = { ...question, everyReplica, credentials: login.username ? login : undefined };
    return (
      await api.runQuery({
        params: { cluster, space, name },
        body,
        deadlineMs: 2 * limits.consoleMs,
      })
    ).results;
  }
  const call = useMutation({
    mutationFn: (everyReplica: boolean) => ask({ language, text }, everyReplica),
  });
  const off = call.isPending || !text.trim();

  return (
    <>
      <form
        className="card space-y-3 p-4"
        onSubmit={(event) => {
          event.preventDefault();
          if (!off) call.mutate(false);
        }}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) =>
          key === 'Enter' && (ctrlKey || metaKey) && currentTarget.requestSubmit()
        }
      >
        {languages.length > 1 && (
          <div className="flex">
            <Tabs
              label="Language"
              current={language}
              tabs={languages.map((value) => ({ value, label: WORDS[value] }))}
              onChoose={setLanguage}
            />
          </div>
        )}
        {language !== 'label' ? (
          <Field
            label="Query"
            rows={5}
            value={text}
            onChange={setText}
            hint={`Ctrl+Enter runs it. It can write. It has ${limits.consoleMs / 1000} s, and ${limits.consoleRows} rows are shown.`}
          />
        ) : labels.length ? (
          <Select label="Label" value={text} choices={labels} onChange={setText} />
        ) : (
          <Empty title="The schema has no vertex label yet" />
        )}
        <div className="flex flex-wrap items-start gap-3">
          {stock && (
            <>
              <Field
                label="Engine user"
                value={login.username}
                onChange={(username) => setLogin({ ...login, username })}
              />
              <Field
                label="Engine password"
                type="password"
                value={login.password}
                onChange={(password) => setLogin({ ...login, password })}
              />
            </>
          )}
          <div className="ml-auto flex flex-wrap gap-2 self-end pb-1.5">
            <Button icon={Server} disabled={off} onClick={() => call.mutate(true)}>
              Run on every replica
            </Button>
            <Button type="submit" look="primary" icon={Play} disabled={off}>
              {call.isPending ? 'Running…' : 'Run'}
            </Button>
          </div>
        </div>
      </form>
      <CallError error={call.error} />
      {call.data && (
        <Results
          key={call.submittedAt}
          results={call.data}
          compared={call.variables}
          ask={ask}
          view={view}
          onView={setView}
        />
      )}
    </>
  );
}

export function Console(): ReactNode {
  return (
    <OperatorPage title="Console" refusal="Only an operator can run queries here">
      {(graph) => <Form key={graph.uid} graph={graph} />}
    </OperatorPage>
  );
}
