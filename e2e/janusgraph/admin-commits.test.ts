import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { groovy } from '../../server/engines/janusgraph/client/script.ts';
import { Server } from '../../server/engines/janusgraph/client/server.ts';
import { discardGraph, freshGraph, stockCreate } from '../support/janus-cluster.ts';
import { credentials, servers } from '../support/janusgraph.ts';

const RACE = `${groovy('client/graphs')}
  def answer = judged { input ->
    def opened = ConfiguredGraphFactory.open(input)
    def addKey = { system, meanwhile -> system.makePropertyKey('k').dataType(String).make(); meanwhile(); system.commit() }
    managing(opened) { slow -> addKey(slow) { managing(opened) { quick -> addKey(quick) {} } } }
  }
  ${groovy('client/entry')}`;

test("a schema's commit that loses a lock says so, and may be tried again", async () => {
  const { name } = freshGraph('locked');
  const server = new Server({ url: servers[0].url, credentials });
  onTestFinished(() => (server.close(), discardGraph(name)));
  await stockCreate(0, name);
  const { signal } = new AbortController();
  expect(await server.run({ name: 'a race', text: RACE }, name, z.any(), { signal })).toEqual({
    failure: 'unavailable',
    words: expect.stringMatching(/lock|Expected value mismatch/i),
  });
});
