import { expect, test } from 'vitest';
import { EMPTY_SCHEMA } from './native-schema.ts';
import type { Server } from '../client/server.ts';
import { applySchema } from './write-schema.ts';

const graph = {
  space: 'DEFAULT',
  name: 'g',
  uid: 'u',
  origin: 'created',
  nameDroppedAt: null,
} as const;
const key = { id: '1', name: 'code', type: 'String', cardinality: 'SINGLE' };

test.each([
  ['an earlier attempt has just made it', [key], 'unavailable'],
  ['nothing else has changed', [], 'refused'],
])('a write that the server rejects when %s', async (_, propertyKeys, failure) => {
  const answers = [
    { value: EMPTY_SCHEMA },
    { failure: 'refused', words: 'schema.properties.code: violates a uniqueness constraint' },
    { value: { ...EMPTY_SCHEMA, propertyKeys } },
  ];
  const server = { run: () => Promise.resolve(answers.shift()) } as unknown as Server;
  const change = { schema: { properties: { code: 'text' as const } }, version: '1.1.0' };
  const { signal } = new AbortController();
  await expect(applySchema(server, graph, change, signal)).rejects.toMatchObject({ failure });
});
