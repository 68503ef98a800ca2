import {
  differencesOf,
  hasUnprovenOrphans,
  isMended,
  shownElement,
  UNPROVEN_ORPHANS,
} from '../../contract/indexes/status.ts';
import type { DeadLetter, IndexView } from '../../contract/indexes/status.ts';
import { graphPath } from '../../contract/names.ts';
import type { Page } from '../../contract/api/route.ts';
import { printable, span, table } from '../terminal.ts';

const rate = (perSecond: number): string => perSecond.toFixed(perSecond < 10 ? 1 : 0);

const progress = (done: number, total: number | null): string =>
  total === null ? String(done) : `${done} of about ${Math.max(done, total)}`;

/** An unprotected index may be owed work that nothing has queued. */
const unsure = (backlog: number): string => (backlog ? `${backlog}+` : 'unknown');

export function titleOf({ graph, name }: IndexView): string {
  return printable(`${graphPath(graph)} ${name}`);
}

export function indexTable(indexes: IndexView[]): string[] {
  const head = 'GRAPH INDEX STATE BACKEND MODE BACKLOG OLDEST IN/S OUT/S DRAIN DEAD LAG'.split(' ');
  const rows = indexes.map((index) => [
    graphPath(index.graph),
    index.name,
    index.state,
    index.backend,
    index.mode,
    index.unprotected ? unsure(index.backlog) : String(index.backlog),
    index.backlog ? span(index.oldestMs) : '-',
    rate(index.inRate),
    rate(index.outRate),
    index.drainMs ? span(index.drainMs) : '-',
    String(index.deadLetters),
    index.lagMs === null ? '-' : span(index.lagMs),
  ]);
  return table([head, ...rows]);
}

export function verifyWords(index: IndexView): string {
  const { verify, indexers } = index;
  if (!verify) return '';
  const unjudged = verify.unjudged
    ? `; ${verify.unjudged} not judged, as their writes were queued`
    : '';
  const { state, repair, missing, stale, orphaned, spared, checked, total, error } = verify;
  const found = `${missing} missing, ${stale} stale, ${orphaned} orphaned`;
  if (state === 'done') {
    if (!differencesOf(verify)) return `no drift in ${checked} elements${unjudged}`;
    const outcome = isMended(index) ? 'mended' : 'queued';
    if (spared) return `${found}; ${spared} spared, and the rest ${outcome}${unjudged}`;
    return (repair ? `${found}, all ${outcome}` : found) + unjudged;
  }
  if (!indexers) return 'waiting, as no indexer is running';
  if (state === 'waiting') return 'waiting for an indexer to begin';
  const stage =
    verify.side === 'graph' ? progress(checked, total) : `${checked}, and looking for orphans`;
  return `checked ${stage}: ${found}${error ? `; retrying after: ${error}` : ''}`;
}

export function exampleLines(index: IndexView): string[] {
  return table(
    (index.verify?.examples ?? []).map(({ kind, element }) => [
      `  ${kind}`,
      shownElement(index, element),
    ]),
  );
}

/** What a row of the table has no room for. */
export function indexNotes(index: IndexView, letters: Page<DeadLetter> | undefined): string[] {
  const { fill, lastError, verify, indexers, backend, unprotected } = index;
  const unlisted = letters ? letters.total - letters.items.length : 0;
  const notes = [
    unprotected &&
      `Unprotected since ${unprotected.since}: ${unprotected.message} ${unprotected.advice}`,
    unprotected?.setting && `Set ${unprotected.setting}`,
    unprotected?.detail,
    !indexers && `No indexer is running for the backend ${backend}.`,
    fill && `Filling: ${progress(fill.scanned, fill.total)} elements queued.`,
    lastError && `Last error, at ${lastError.at}: ${lastError.message}`,
    verify && `${verify.repair ? 'Repair' : 'Verify'}: ${verifyWords(index)}`,
    ...(verify && hasUnprovenOrphans(index) ? [...exampleLines(index), UNPROVEN_ORPHANS] : []),
    ...(letters?.items ?? []).map(({ element, reason }) => `Dead letter ${element}: ${reason}`),
    unlisted > 0 && `and ${unlisted} more dead letters`,
  ].flatMap((note) => (note ? [`  ${printable(note)}`] : []));
  return notes.length ? ['', titleOf(index), ...notes] : [];
}
