import type { FindingKind } from '../../../contract/finding.ts';
import { STALLED_MS } from '../../../contract/indexes/protection.ts';
import {
  UNPROVEN_ORPHANS,
  driftOf,
  hasUnprovenOrphans,
  isFailing,
} from '../../../contract/indexes/status.ts';
import type { IndexView } from '../../../contract/indexes/status.ts';
import { graphPath } from '../../../contract/names.ts';
import type { Draft } from '../../draft.ts';
import { measured, patience, patienceWith } from '../condition.ts';
import type { Condition, Evidence, Rule, Subject } from '../condition.ts';
import { collect, gather, graphsOf } from '../crowd.ts';
import type { Reading } from '../reading.ts';

type Affected = [IndexView, ...IndexView[]];

/** Such as `the index "a" of DEFAULT/shop`. */
function titleOf(indexes: Affected): string {
  const names = indexes.map(({ name }) => `"${name}"`).join(', ');
  return `${indexes.length > 1 ? 'indexes' : 'index'} ${names} of ${graphPath(indexes[0].graph)}`;
}

const readingIn = ({ indexes }: Evidence): Reading | undefined => indexes;

interface GraphRule {
  kind: FindingKind;
  affects: (index: IndexView, subject: Subject, evidence: Evidence) => boolean;
  /** With no counts in them, or every reading would reword the alert. */
  words: (indexes: Affected, draft: Draft) => Omit<Condition, keyof Subject>;
  crowded: (graphs: string) => string;
}

/** One alert for each graph, which names its indexes. */
function perGraph({ kind, affects, words, crowded }: GraphRule): Rule {
  const subjectOf = ({ graph: { space, name } }: IndexView): Subject => ({
    kind,
    graph: { space, name },
  });
  return measured(kind, readingIn, (draft, evidence) => {
    const byGraph = new Map<string, Affected>();
    for (const index of evidence.indexes?.suspects ?? []) {
      if (draft.state.graphs.get(index.graph.uid)?.phase !== 'published') continue;
      if (!affects(index, subjectOf(index), evidence)) continue;
      byGraph.set(index.graph.uid, [...(byGraph.get(index.graph.uid) ?? []), index] as Affected);
    }
    const conditions = collect(byGraph.values(), (indexes) => ({
      ...subjectOf(indexes[0]),
      ...words(indexes, draft),
    }));
    return gather(conditions, evidence, { kind }, () => ({
      summary: crowded(graphsOf(conditions)),
      advice: 'The Indexes page lists the worst first, and each has its own page with the cure.',
    }));
  });
}

export const indexBacklogOld = perGraph({
  kind: 'indexBacklogOld',
  affects(index, subject, evidence) {
    const { indexes, isOpen } = evidence;
    const oldBacklogMs = indexes?.oldBacklogMs ?? Infinity;
    // Half the age ends it, so that a backlog near the limit does not flap.
    if (isOpen(subject)) return index.oldestMs >= oldBacklogMs / 2;
    const limit = patienceWith(evidence, oldBacklogMs, subject, [{ kind: subject.kind }]);
    // A missing indexer has an alert of its own.
    return index.oldestMs >= limit && (index.indexers > 0 || index.paused);
  },
  words(indexes) {
    const paused = indexes.some((index) => index.paused);
    const error = indexes.find(isFailing)?.lastError?.message;
    const oldest = Math.min(...indexes.map(({ at, oldestMs }) => Date.parse(at) - oldestMs));
    const cause = paused ? 'Indexing is paused.' : error ? 'The backend is failing.' : '';
    return {
      summary: `Searches in the ${titleOf(indexes)} miss recent writes. ${cause}`.trim(),
      detail: error,
      advice: paused
        ? 'Resume it. Every write is queued, and none is lost.'
        : error
          ? 'Mend what the message names. The indexers retry by themselves, and no write is lost.'
          : 'Compare its rates in and out. If more comes in than goes out, start another indexer or give the backend more room.',
      action: paused ? 'resumeIndex' : null,
      since: new Date(oldest).toISOString(),
      sampled: true,
    };
  },
  crowded: (graphs) => `Searches in ${graphs} miss recent writes.`,
});

export const indexDeadLetters = perGraph({
  kind: 'indexDeadLetters',
  affects: ({ deadLetters }) => deadLetters > 0,
  words: (indexes, draft) => ({
    summary: `Some elements were refused by the ${titleOf(indexes)}, and searches miss them.`,
    advice:
      "The index's page gives each reason. Correct or delete those elements, or mend the backend and retry.",
    action: 'retryIndex',
    since: draft.at,
  }),
  crowded: (graphs) => `Some elements were refused by the indexes of ${graphs}.`,
});

export const indexDrift = perGraph({
  kind: 'indexDrift',
  // A verify that is under way has not yet shown that the drift is gone.
  affects: (index, subject, { isOpen }) =>
    driftOf(index) > 0 || (isOpen(subject) && !!index.verify && index.verify.state !== 'done'),
  words(indexes, draft) {
    const since = indexes[0].verify?.finishedAt ?? draft.at;
    // No button: whoever deletes these must first have looked at them.
    if (indexes.some(hasUnprovenOrphans))
      return {
        summary: `Orphaned documents in the ${titleOf(indexes)} wait for an operator's decision.`,
        advice: UNPROVEN_ORPHANS,
        since,
      };
    if (indexes.some(({ exclusive, verify }) => !exclusive && verify?.state !== 'done'))
      return {
        summary: `Documents in the ${titleOf(indexes)} differed from the graph, and a verify is under way.`,
        advice: 'Wait for its result before you repair, as another graph may share the index.',
        since,
      };
    return {
      summary: `A verify found that documents in the ${titleOf(indexes)} differ from the graph.`,
      advice:
        'Repair it, which queues each difference. Then find what else writes to the backend, or whether it was restored.',
      action: 'repairIndex',
      since,
    };
  },
  crowded: (graphs) => `A verify found drift in the indexes of ${graphs}.`,
});

export const indexUnprotected = perGraph({
  kind: 'indexUnprotected',
  // A missing indexer and a refusal have alerts of their own, and an operator who only observes has chosen this.
  affects: ({ unprotected, indexers, at }, subject, evidence) =>
    !!unprotected &&
    !['observed', 'indexRefused'].includes(unprotected.reason) &&
    (indexers > 0 || evidence.isOpen(subject)) &&
    Date.parse(at) - Date.parse(unprotected.since) >=
      patienceWith(evidence, STALLED_MS, subject, [{ kind: subject.kind }]),
  words(indexes, draft) {
    const {
      reason,
      message,
      advice,
      setting,
      detail,
      since = draft.at,
    } = indexes[0].unprotected ?? {};
    return {
      summary: `The ${titleOf(indexes)} ${indexes.length > 1 ? 'are' : 'is'} unprotected: lost writes are not being repaired. ${message}`,
      detail,
      advice: `${setting ? `Set ${setting}. ` : ''}${advice}`,
      action: reason === 'logDisabled' ? 'protectIndex' : null,
      since,
      sampled: true,
    };
  },
  crowded: (graphs) =>
    `The indexes of ${graphs} are unprotected: lost writes are not being repaired.`,
});

export const indexRefused = perGraph({
  kind: 'indexRefused',
  affects: ({ refusal, at }, subject, evidence) =>
    !!refusal &&
    Date.parse(at) - Date.parse(refusal.since) >=
      patienceWith(evidence, STALLED_MS, subject, [{ kind: subject.kind }]),
  words: (indexes, draft) => ({
    summary: `The ${titleOf(indexes)} cannot be verified or repaired, and searches may miss writes.`,
    detail: indexes[0].refusal?.message,
    advice:
      'Mend what the message names. The indexers notice within seconds, and queued work is kept.',
    since: indexes[0].refusal?.since ?? draft.at,
    sampled: true,
  }),
  crowded: (graphs) => `Indexes of ${graphs} cannot be verified or repaired.`,
});

export const noIndexer = measured('noIndexer', readingIn, (draft, evidence) => {
  if (evidence.indexes?.unservedSince === undefined) return [];
  const { at, suspects, unservedSince: since, oldBacklogMs } = evidence.indexes;
  // An indexer that is only being restarted wakes nobody.
  const limit = Math.min(patience.indexerMs, oldBacklogMs);
  const lasted = Date.parse(at) - Date.parse(since);
  if (lasted < patienceWith(evidence, limit, { kind: 'noIndexer' })) return [];
  const unserved = suspects.filter(({ indexers }) => !indexers);
  const backends = [...new Set(unserved.map(({ backend }) => backend))].sort().join(' or ');
  if (backends === 'engine')
    return [
      {
        kind: 'noIndexer',
        summary:
          "No indexer is running, so the engine's indexes are unprotected: lost writes are not being repaired, and deferred ones do not become searchable.",
        advice: `Run "graphwarden indexer --cluster ${draft.name}" with the cluster's --engine. It goes on from where the log was left.`,
        since,
      },
    ];
  return [
    {
      kind: 'noIndexer',
      summary: `No indexer is running for the backend ${backends}. Writes are queued, and do not become searchable.`,
      advice: `Run "graphwarden indexer --cluster ${draft.name}" with the backend's settings. It catches up by itself.`,
      since,
    },
  ];
});
