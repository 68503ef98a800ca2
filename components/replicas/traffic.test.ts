import { expect, test } from 'vitest';
import type { Traffic } from '../../server/contract/traffic.ts';
import { IDLE, trafficTo } from './traffic.ts';

const gateway = (...replicas: object[]) =>
  ({ replicas: replicas.map((share) => ({ ...IDLE, ...share })) }) as Traffic;

test("a replica's traffic is the sum over gateways, and is unknown without one", () => {
  const gateways = [
    gateway({ id: 'a', requestsPerSecond: 2, held: 1 }, { id: 'b', requestsPerSecond: 40 }),
    gateway({ id: 'a', requestsPerSecond: 0.5, open: 3 }),
  ];
  expect(trafficTo('a', gateways)).toEqual({ ...IDLE, requestsPerSecond: 2.5, open: 3, held: 1 });
  expect(trafficTo('c', gateways)).toEqual(IDLE);
  expect(trafficTo('a', [])).toBeUndefined();
});
