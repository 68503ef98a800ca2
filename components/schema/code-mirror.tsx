import { autocompletion, closeBrackets } from '@codemirror/autocomplete';
import type { CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorView, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { useEffect, useEffectEvent, useRef } from 'react';
import type { ReactNode } from 'react';
import type { Mistake } from './check.ts';
import type { Suggestion } from './completion.ts';

export interface CodeProps {
  /** The ids of its label, and of the notes under it. */
  labelledBy: string;
  describedBy: string;
  value: string;
  onChange: (value: string) => void;
  mistakes: Mistake[];
  suggest: (text: string, at: number) => Suggestion[];
  example?: string;
}

const THEME = [
  EditorView.theme({
    '&': { height: '100%', fontSize: '12px' },
    '&.cm-focused': { outline: '2px solid var(--color-accent)', borderRadius: '6px' },
    '.cm-scroller': { fontFamily: 'var(--font-mono)', lineHeight: '20px' },
    '.cm-content': { caretColor: 'var(--color-ink)', outline: 'none' },
    // Chromium gives a line the colour of the text that was typed over, which would outlast the theme.
    '.cm-line': { color: 'inherit !important' },
    '.cm-gutters': {
      background: 'var(--color-page)',
      color: 'var(--color-muted)',
      border: 'none',
      borderRadius: '6px 0 0 6px',
    },
    '.cm-placeholder': { color: 'var(--color-muted)' },
    '.cm-tooltip': { background: 'var(--color-surface)', border: '1px solid var(--color-edge)' },
    '.cm-tooltip-autocomplete ul li[aria-selected]': {
      background: 'var(--color-accent-soft)',
      color: 'var(--color-ink)',
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: 'var(--color-accent)' },
      { tag: [tags.comment, tags.punctuation], color: 'var(--color-muted)' },
    ]),
  ),
];

/** YAML's grammar reads JSON too. Tab is left to move the focus. */
export default function CodeMirror(props: CodeProps): ReactNode {
  const { labelledBy, describedBy, value, mistakes, example = '' } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const changed = useEffectEvent((text: string) => text !== props.value && props.onChange(text));
  const complete = useEffectEvent((context: CompletionContext): CompletionResult | null => {
    const word = context.matchBefore(/[\w-]*/);
    if (!word || (!word.text && !context.explicit)) return null;
    const before = context.state.sliceDoc(0, word.from);
    const options = props
      .suggest(context.state.doc.toString(), word.from)
      .map(({ label, isKey, info }) => ({
        label,
        info,
        apply: isKey && !before.endsWith('"') ? `${label}: ` : label,
      }));
    return { from: word.from, options, validFor: /^[\w-]*$/ };
  });

  useEffect(() => {
    const made = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        [lineNumbers(), lintGutter(), history(), bracketMatching(), closeBrackets(), yaml(), THEME],
        autocompletion({ override: [(context) => complete(context)], icons: false }),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        example ? placeholder(example) : [],
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({
          'aria-labelledby': labelledBy,
          'aria-describedby': describedBy,
          tabindex: '0',
        }),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && changed(state.doc.toString()),
        ),
      ],
    });
    view.current = made;
    return () => made.destroy();
  }, [labelledBy, describedBy, example]);

  useEffect(() => {
    const { current } = view;
    if (current && current.state.doc.toString() !== value)
      current.dispatch({ changes: { from: 0, to: current.state.doc.length, insert: value } });
  }, [value]);

  useEffect(() => {
    if (!view.current) return;
    const { state, contentDOM } = view.current;
    const marks = mistakes.map(({ at, words }) => {
      const from = Math.min(at, state.doc.length);
      return { from, to: state.doc.lineAt(from).to, severity: 'error' as const, message: words };
    });
    contentDOM.setAttribute('aria-invalid', String(marks.length > 0));
    view.current.dispatch(setDiagnostics(state, marks));
  }, [mistakes]);

  return <div ref={parent} className="h-full" />;
}
