import { randomUUID } from 'node:crypto';
import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import { BUILD_STEPS, DROP_STEPS, NO_PROGRESS, resultOf } from '../../contract/operation.ts';
import type {
  IndexWork,
  Operation,
  OperationKind,
  Result,
  Runner,
} from '../../contract/operation.ts';
import type { Proof } from '../../contract/routes/agents.ts';
import { own } from '../../contract/schema/schema.ts';
import { fieldsIn, same } from '../../contract/schema/tidy.ts';
import type { Draft } from '../draft.ts';
import { raiseGeneration } from '../rules/bindings.ts';
import { noteSpace } from '../rules/clusters.ts';
import { isLost } from './liveness.ts';
import type { Facts } from './liveness.ts';
import { transition } from './transition.ts';
import type { Input, Refusal } from './transition.ts';
import { NOUNS, storyOf } from './words.ts';

/** A schema that an agent has read, after an attempt. */
export interface Observed {
  proof: Proof;
  runner: Runner;
}

function record(draft: Draft, operation: Operation): Operation {
  const { kind, status } = operation;
  const state = status.state === 'ended' ? `has ended as ${status.outcome}` : `is ${status.state}`;
  const message = `The ${NOUNS[kind]} of ${graphPath(operation)} ${state}.`;
  return draft.put('operation.changed', 'operation', operation, message);
}

/** Queues an operation behind the graph's others. */
export function open(
  draft: Draft,
  kind: OperationKind,
  { uid, space, name }: Graph,
  more: Partial<Operation> = {},
): Operation {
  return record(draft, {
    id: randomUUID(),
    cluster: draft.name,
    graph: uid,
    space,
    name,
    kind,
    actor: draft.actor,
    askedAt: draft.at,
    call: null,
    change: null,
    index: null,
    follows: [],
    attempt: 0,
    begun: false,
    error: null,
    status: { state: 'queued', expiresAt: null },
    since: draft.at,
    revision: draft.nextRevision,
    ...more,
  });
}

/** The open operation on one index of a graph. There is at most one. */
export function workOn({ state }: Facts, graph: Graph, name: string): Operation | undefined {
  return state.operationsOn(graph.uid).find((one) => one.index?.name === name && !resultOf(one));
}

export function openIndexWork(
  draft: Draft,
  graph: Graph,
  asked: Pick<IndexWork, 'section' | 'name' | 'goal'> & Partial<IndexWork>,
  more: Partial<Operation> = {},
): Operation {
  const step = asked.goal === 'build' ? BUILD_STEPS[0] : DROP_STEPS[0];
  const again = !own(graph.schema?.unfinished, asked.name);
  const index = {
    step,
    again,
    switching: null,
    stopped: null,
    force: false,
    ...NO_PROGRESS,
    ...asked,
  };
  const operation = open(draft, 'index', graph, { index, ...more });
  const doing = asked.goal === 'build' ? 'built' : 'dropped';
  const message = `The index ${asked.name} of ${graphPath(graph)} is to be ${doing}.`;
  draft.put('graph.indexChanging', 'graph', graph, message);
  return operation;
}

/**
 * Puts an operation through `transition`, and makes its graph follow. `graph` is given where it has changed
 * too, or is new.
 */
export function move(
  draft: Draft,
  before: Operation,
  input: Input,
  {
    graph = draft.state.graphs.get(before.graph),
    observed,
  }: { graph?: Graph; observed?: Observed } = {},
): Refusal | undefined {
  const after = transition(before, input, draft.now);
  if (typeof after === 'string') return after;
  record(draft, after);
  if (!graph) return undefined;
  const story = storyOf(before, after, input);
  if (story) draft.put(story[0], 'graph', graph, story[1]);
  const result = resultOf(after);
  if (result && !resultOf(before)) EFFECTS[after.kind](draft, graph, result, observed, before);
  return undefined;
}

type Effect = (
  draft: Draft,
  graph: Graph,
  result: Result,
  observed: Observed | undefined,
  operation: Operation,
) => void;

/** Without a proof, as when the preparing replica cannot bind it, the first report gives the schema. */
const afterCreate: Effect = (draft, graph, { outcome, problem }, observed, { actor }) => {
  // A drop has been asked for, which deletes whatever was made.
  if (graph.phase === 'deleting') return;
  const path = graphPath(graph);
  if (!problem) {
    noteSpace(draft, graph.space);
    const published: Graph = {
      ...graph,
      ...observed?.proof,
      changedBy: actor,
      phase: 'published',
      publishedAt: draft.at,
    };
    draft.put(
      'graph.published',
      'graph',
      published,
      `${path} is published, and replicas are binding it.`,
    );
  } else if (outcome === 'rolledBack') {
    const error = problem.detail;
    open(draft, 'rollback', graph, { actor });
    const message = `${path} could not be prepared, and is being rolled back: ${error}`;
    draft.put('graph.failed', 'graph', { ...graph, phase: 'deleting', error }, message);
  } else {
    const gone: Graph = { ...graph, phase: 'releasing', error: problem.detail };
    draft.remove('graph.rolledBack', 'graph', gone, `${path} was not created: ${gone.error}`);
  }
};

/** Opens a build for each index that a change has left unfinished. What follows the change follows them too. */
function buildUnfinished(draft: Draft, before: Graph, { id, actor, change }: Operation): void {
  const graph = draft.state.graphs.get(before.uid);
  if (!graph || !change?.schema) return;
  const builds: string[] = [];
  for (const [name, { section, disabled }] of Object.entries(graph.schema?.unfinished ?? {})) {
    const asked = fieldsIn(change.schema, section, name);
    if (disabled || !asked || same(asked, fieldsIn(before.schema ?? {}, section, name))) continue;
    const begun = workOn(draft, graph, name);
    if (begun) move(draft, begun, { type: 'note', note: { follows: [...begun.follows, id] } });
    const build =
      begun ??
      openIndexWork(draft, graph, { section, name, goal: 'build' }, { actor, follows: [id] });
    builds.push(build.id);
  }
  for (const other of builds.length ? draft.state.operationsOn(graph.uid) : []) {
    if (other.follows.includes(id) && !builds.includes(other.id))
      move(draft, other, { type: 'note', note: { follows: [...other.follows, ...builds] } });
  }
}

/** A refused change may have been applied in part, so its proof counts as well. */
const afterSchemaChange: Effect = (draft, graph, { outcome, problem }, observed, operation) => {
  const { attempt, actor } = operation;
  const path = graphPath(graph);
  if (attempt === 0) return;
  if (outcome === 'refused') {
    const message = `The schema change of ${path} was refused: ${problem?.detail}`;
    draft.put('graph.schemaRefused', 'graph', graph, message);
  }
  if (observed && observed.proof.fingerprint !== graph.fingerprint)
    raiseGeneration(draft, { ...graph, changedBy: actor }, observed.proof, observed.runner);
  else if (outcome !== 'refused')
    draft.put('graph.schemaUnchanged', 'graph', graph, `The schema of ${path} is as it was.`);
  buildUnfinished(draft, graph, operation);
};

const afterIndexWork: Effect = (draft, graph, { problem }, _, { index }) => {
  const done = index?.goal === 'build' ? 'built' : 'dropped';
  const ending = problem ? `was not ${done}: ${problem.detail}` : `is ${done}.`;
  const message = `The index ${index?.name} of ${graphPath(graph)} ${ending}`;
  draft.put('graph.indexChanged', 'graph', graph, message);
};

/** Once the storage is gone, each live replica must confirm that it has let go. */
const afterDelete: Effect = (draft, graph, { problem }) => {
  const path = graphPath(graph);
  if (problem) {
    const message = `${path} was not dropped: ${problem.detail}`;
    draft.put('graph.dropRefused', 'graph', { ...graph, phase: 'published' }, message);
    return;
  }
  const unreleased = [...draft.state.replicas.keys()].filter((id) => !isLost(draft, 'replica', id));
  const releasing: Graph = { ...graph, phase: 'releasing', unreleased };
  draft.put('graph.deleted', 'graph', releasing, `The storage of ${path} is deleted.`);
};

const EFFECTS: Record<OperationKind, Effect> = {
  create: afterCreate,
  schema: afterSchemaChange,
  index: afterIndexWork,
  rollback: afterDelete,
  drop: afterDelete,
};
