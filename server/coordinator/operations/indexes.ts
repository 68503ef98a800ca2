import { ProblemError } from '../../contract/api/problem.ts';
import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { FieldError } from '../../contract/names.ts';
import {
  BUILD_STEPS,
  DROP_STEPS,
  NO_PROGRESS,
  resultOf,
  switchStep,
} from '../../contract/operation.ts';
import type { IndexStep, IndexWork, Operation, Result } from '../../contract/operation.ts';
import type { AgentStep } from '../../contract/routes/agents.ts';
import { namesIn } from '../../contract/schema/diff.ts';
import { indexSection, own } from '../../contract/schema/schema.ts';
import type { GraphSchema } from '../../contract/schema/schema.ts';
import { asDeclared, fieldsIn, same } from '../../contract/schema/tidy.ts';
import { dialectOf } from '../../engines/list.ts';
import type { Draft } from '../draft.ts';
import { move, open, openIndexWork, workOn } from './move.ts';
import { REFUSALS } from './transition.ts';
import type { Input } from './transition.ts';

const RETRY_MS = 10_000;

/** Whether a build that is to stop has yet to. */
const mustStop = ({ stopped, step }: IndexWork): boolean =>
  stopped !== null && (step === 'registering' || step === 'filling');

/** A build that is stopped takes away what it has made. An index that was only filled again stays. */
function stepAfter({ step, again }: IndexWork): IndexStep | undefined {
  if (step === 'stopping') return again ? 'enabling' : 'disabling';
  const steps: IndexStep[] = [
    ...(BUILD_STEPS.some((one) => one === step) ? BUILD_STEPS : DROP_STEPS),
  ];
  return steps[steps.indexOf(step) + 1];
}

function proceedTo(index: IndexWork, step = index.step): Input {
  // The count of what was filled stays, to be shown when the build has ended.
  const progress = step === 'enabling' ? { cursor: null, rate: null } : NO_PROGRESS;
  return { type: 'proceed', index: { ...index, ...progress, step, switching: null } };
}

/** What an agent's report means for an index operation. One that is to stop does so between two pages. */
export function inputOfWork(
  index: IndexWork,
  report: AgentStep,
  dropped: boolean,
): Input | undefined {
  if (report.step === 'start') return undefined;
  if (dropped || mustStop(index)) return { type: 'proceed', index };
  switch (report.step) {
    case 'progress':
      return {
        type: 'note',
        note: { index: { ...index, ...report.progress }, error: report.heldUp },
      };
    case 'done':
      return proceedTo(index, stepAfter(index));
    case 'refused': {
      const problem = { code: 'engine-refused', detail: report.error } as const;
      if (index.goal === 'drop' || index.stopped)
        return { type: 'finish', result: { outcome: 'refused', problem } };
      const outcome = index.again ? 'refused' : 'rolledBack';
      return { type: 'proceed', index: { ...index, stopped: { outcome, problem } } };
    }
    default:
      return undefined;
  }
}

/** Takes the steps of a queued index operation that are the coordinator's. Says whether the next is an agent's. */
export function needsAgent(
  draft: Draft,
  operation: Operation,
  index: IndexWork,
  graph: Graph,
): boolean {
  const take = (input: Input): false => (move(draft, operation, input), false);
  const finish = (result: Result): false => take({ type: 'finish', result });
  const switching = draft.state.operations.get(index.switching ?? '');
  if (switching && switching.status.state !== 'ended') return false;
  const problem = switching && resultOf(switching)?.problem;

  if (switching && !problem) {
    const next = stepAfter(index);
    return next
      ? take(proceedTo(index, next))
      : finish(index.stopped ?? { outcome: 'done', problem: null });
  }
  if (mustStop(index)) return take(proceedTo(index, 'stopping'));
  if (problem && problem.detail !== operation.error)
    return take({ type: 'note', note: { error: problem.detail } });

  const { data: step } = switchStep.safeParse(index.step);
  if (!step) return true;
  if (draft.cluster.settings.observe || (switching && draft.age(switching.since) < RETRY_MS))
    return false;
  const change = {
    patch: {},
    basedOn: null,
    schema: null,
    index: { name: index.name, goal: index.goal, step },
  };
  const { id } = open(draft, 'schema', graph, { actor: operation.actor, change });
  return take({ type: 'note', note: { index: { ...index, switching: id } } });
}

/** Builds an index that the graph has again, or drops it. A second call joins the first. */
export function beginIndexWork(
  draft: Draft,
  graph: Graph,
  name: string,
  goal: IndexWork['goal'],
  follows: string[] = [],
): Operation {
  const about = `The index ${name} of ${graphPath(graph)}`;
  const section = indexSection.options.find((one) =>
    namesIn(graph.schema ?? {}, one).includes(name),
  );
  if (!section) throw new ProblemError('not-found', `${graphPath(graph)} has no index ${name}.`);
  if (!dialectOf(draft.cluster.engine).builds) {
    if (goal === 'build')
      throw new ProblemError('conflict', `${about} is kept by the indexers. Repair it instead.`);
    const change = { patch: { search: { [name]: null } }, basedOn: null, schema: null };
    return open(draft, 'schema', graph, { change, follows });
  }
  const begun = workOn(draft, graph, name);
  if (begun?.index?.goal === goal && !begun.index.stopped) return begun;
  if (begun?.index)
    throw new ProblemError(
      'conflict',
      `${about} is ${begun.index.step}. Wait for the operation ${begun.id}, or cancel it.`,
    );
  if (goal === 'build' && own(graph.schema?.unfinished, name)?.disabled)
    throw new ProblemError(
      'conflict',
      `${about} is disabled, and has missed writes. Drop it, and add it again.`,
    );
  return openIndexWork(draft, graph, { section, name, goal }, { follows });
}

/** A property that an index gained in the middle of its fill would be enabled with half its entries. */
export function changesUnderBuilds(
  { state }: Draft,
  graph: Graph,
  after: GraphSchema,
): FieldError[] {
  const before = graph.schema ?? {};
  return state.operationsOn(graph.uid).flatMap(({ index }) => {
    const asked = index?.goal === 'build' && fieldsIn(after, index.section, index.name);
    if (
      !asked ||
      [before, asDeclared(before)].some((one) =>
        same(asked, fieldsIn(one, index.section, index.name)),
      )
    )
      return [];
    return {
      field: `schema.${index.section}.${index.name}`,
      rule: 'is being built. Wait for that, or cancel it',
    };
  });
}

/** The cure for `indexStuck`. */
export function finishIndexes(draft: Draft, graph: Graph): Operation[] {
  return Object.entries(graph.schema?.unfinished ?? {}).flatMap(([name, { section, disabled }]) => {
    const begun = workOn(draft, graph, name);
    if (!begun?.index)
      return disabled
        ? []
        : openIndexWork(draft, graph, { section, name, goal: 'build', force: true });
    move(draft, begun, { type: 'note', note: { index: { ...begun.index, force: true } } });
    return workOn(draft, graph, name) ?? [];
  });
}

export function cancelOperation(draft: Draft, operation: Operation): void {
  const { id, index, kind, call, status } = operation;
  const refuse = (why: string): never => {
    throw new ProblemError('conflict', `The operation ${id} cannot be cancelled. ${why}`);
  };
  const problem = { code: 'conflict', detail: `It was cancelled by ${draft.actor}.` } as const;
  if (resultOf(operation)?.outcome === 'cancelled' || index?.stopped) return;
  if (resultOf(operation)) refuse(REFUSALS.decided);
  if (index?.goal === 'build') {
    if (index.step === 'enabling') refuse('The index is full, and is being enabled.');
    move(draft, operation, {
      type: 'note',
      note: { index: { ...index, stopped: { outcome: 'cancelled', problem } } },
    });
    return;
  }
  if (call || (kind !== 'schema' && !index)) refuse('To give up a create, drop the graph.');
  const untouched = !operation.begun && !index?.switching;
  // A drop that keeps failing can be given up. Its index then stays disabled.
  if (status.state !== 'queued' || !(untouched || (index && operation.error)))
    refuse(REFUSALS.mayHaveWritten);
  move(draft, operation, { type: 'cancel', problem });
}
