import type { EventSummary, EventType } from '../../server/contract/event.ts';

export type StepName = 'reserve' | 'prepare' | 'publish' | 'bind' | 'rollBack';

export interface Step {
  name: StepName;
  state: 'waiting' | 'running' | 'done' | 'failed';
  /** When it ended. */
  at?: string;
  /** What happened in it, oldest first. */
  events: EventSummary[];
}

const PREPARING: EventType[] = ['graph.assigned', 'graph.started', 'graph.delayed'];

/** The steps of a create, from its graph's events, oldest first. */
export function stepsOf(events: readonly EventSummary[]): Step[] {
  const first = (...types: EventType[]): EventSummary | undefined =>
    events.find(({ type }) => types.includes(type));
  const reserved = first('graph.reserved');
  const published = first('graph.published');
  const failure = published ? undefined : first('graph.failed', 'graph.rolledBack');
  const prepared = published ?? failure;
  const preparing = events.filter(
    ({ type, revision }) => PREPARING.includes(type) && revision < (prepared?.revision ?? Infinity),
  );
  const step = (
    name: StepName,
    begun: unknown,
    end?: EventSummary,
    events: EventSummary[] = [],
  ): Step => ({
    name,
    state: end ? 'done' : begun ? 'running' : 'waiting',
    at: end?.at,
    events,
  });

  const reserve = step('reserve', true, reserved);
  const prepare = step('prepare', reserved, prepared, preparing);
  if (failure)
    return [
      reserve,
      { ...prepare, state: 'failed' },
      step('rollBack', true, first('graph.rolledBack')),
    ];
  return [
    reserve,
    prepare,
    step('publish', false, published),
    step('bind', published, first('graph.ready')),
  ];
}
