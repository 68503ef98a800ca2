import { expect, test } from 'vitest';
import type { Capabilities } from '../../server/contract/replica.ts';
import { indexOfferOf } from './index-offer.ts';

const both = { searchBackends: ['postgres', 'opensearch'], atomicIndexWork: true };

test.each([
  ['no replica', [], [], false],
  ['an engine with no search indexes', [{}, {}], [], false],
  ['an engine with its own', [{ searchBackends: ['engine'] }], ['engine'], false],
  ['servers that reach both backends', [both, both], ['postgres', 'opensearch'], true],
  [
    'one that lacks OpenSearch',
    [both, { ...both, searchBackends: ['postgres'] }],
    ['postgres'],
    true,
  ],
  ['one that has no agent', [both, null], ['postgres', 'opensearch'], false],
])('with %s', (_, all, backends, deferred) => {
  const replicas = all.map((one) => ({ capabilities: one as Capabilities | null }));
  expect(indexOfferOf(replicas)).toEqual({ backends, deferred });
});
