import { expect, test } from 'vitest';
import type { ClusterView } from '../../server/contract/state/views.ts';
import { verdictOf } from './verdict.ts';

const well = {
  graphs: { READY: 2, FAILED: 0, DEGRADED: 0 },
  replicas: { live: 2, lost: 0, unknown: 0 },
  missed: 0,
  alerts: { open: 0 },
  detachment: null,
};
const oneLost = { live: 1, lost: 1, unknown: 0 };

test.each([
  [{}, 'good', 'Nothing needs attention'],
  [{ replicas: oneLost, missed: 1, alerts: { open: 2 } }, 'bad', '1 replica lost, 2 alerts open'],
  [{ replicas: oneLost }, 'good', 'Nothing needs attention'],
  [{ replicas: { live: 0, lost: 1, unknown: 0 } }, 'warn', 'No replica is in service'],
  [{ graphs: { READY: 0, FAILED: 0, DEGRADED: 2 } }, 'warn', '2 graphs degraded'],
  [{ replicas: oneLost, missed: 1, detachment: {} }, 'neutral', 'Not managed'],
])('%j is %s', (fields, tone, title) => {
  expect(verdictOf({ ...well, ...fields } as ClusterView)).toMatchObject({ tone, title });
});
