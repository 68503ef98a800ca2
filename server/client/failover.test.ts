import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { ProblemError } from '../contract/api/problem.ts';
import { createApi } from './api.ts';
import type { Api } from './api.ts';

type Manner = 'answers' | 'cuts' | 'frozen' | 'closed' | 'busy' | 'stopping' | 'conflict';

const PROBLEMS = {
  busy: new ProblemError('unavailable', 'The database is unavailable.'),
  stopping: new ProblemError('unavailable', 'It is stopping.', { notRun: true }),
  conflict: new ProblemError('conflict', 'It exists.'),
};

/** A client of coordinators that each behave in one way, and the calls that reach them. */
async function clientOf(...manners: Manner[]) {
  const calls: { manner: Manner; url: string }[] = [];
  const urls: string[] = [];
  for (const manner of manners) {
    const server = createServer(({ url = '' }, response) => {
      if (url !== '/readyz') calls.push({ manner, url });
      if (manner === 'answers') response.end('{}');
      else if (manner === 'cuts') response.destroy();
      else if (manner !== 'frozen' && manner !== 'closed') {
        const { problem } = PROBLEMS[manner];
        response.writeHead(problem.status).end(JSON.stringify(problem));
      }
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    urls.push(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    if (manner === 'closed') await once(server.close(), 'close');
    else onTestFinished(() => server.close().closeAllConnections());
  }
  return { api: createApi({ urls, actor: 'test' }), calls, urls };
}

const params = { cluster: 'local', space: 'DEFAULT', name: 'shop' };
const body = { schema: {} };
const CALLS = {
  create: (api: Api) => api.createGraph({ params, body: {} }),
  drop: (api: Api) => api.dropGraph({ params }),
  change: (api: Api) => api.changeSchema({ params, body }),
  'change with If-Match': (api: Api) =>
    api.changeSchema({ params, body, headers: { 'if-match': '3' } }),
};

test.each<[keyof typeof CALLS, Manner[], Manner[], string | undefined]>([
  ['create', ['closed', 'answers'], ['answers'], undefined],
  ['create', ['cuts', 'answers'], ['cuts', 'answers'], undefined],
  ['create', ['busy', 'answers'], ['busy', 'answers'], undefined],
  ['create', ['frozen', 'answers'], ['frozen', 'answers'], undefined],
  ['create', ['conflict', 'answers'], ['conflict'], 'It exists.'],
  ['create', ['closed', 'busy'], ['busy'], 'The database is unavailable.'],
  ['drop', ['closed', 'answers'], ['answers'], undefined],
  ['drop', ['stopping', 'answers'], ['stopping', 'answers'], undefined],
  ['drop', ['cuts', 'answers'], ['cuts'], 'did not answer'],
  ['drop', ['busy', 'answers'], ['busy'], 'The database is unavailable.'],
  ['change', ['cuts', 'answers'], ['cuts'], 'did not answer'],
  ['change with If-Match', ['cuts', 'answers'], ['cuts', 'answers'], undefined],
  ['change with If-Match', ['cuts', 'conflict'], ['cuts', 'conflict'], 'did not answer'],
  ['change with If-Match', ['stopping', 'conflict'], ['stopping', 'conflict'], 'It exists.'],
])('a %s that meets %j reaches %j', async (call, manners, reached, failure) => {
  const { api, calls } = await clientOf(...manners);
  const outcome = await CALLS[call](api).then(
    () => undefined,
    (error) => error.message,
  );
  expect(outcome).toEqual(failure && expect.stringContaining(failure));
  expect(calls.map(({ manner }) => manner)).toEqual(reached);
});

test('a repeat waits only for what is left of the time, and later calls skip the one that failed', async () => {
  const { api, calls } = await clientOf('cuts', 'answers');
  await api.createGraph({ params, query: { timeout: '20s' }, body: {} });
  await api.dropGraph({ params });
  expect(calls.map(({ manner }) => manner)).toEqual(['cuts', 'answers', 'answers']);
  expect(Number(/timeout=(\d+)ms/.exec(calls[1].url)![1])).toBeLessThanOrEqual(20_000);
});

test.each(['0s', 'soon'])(
  'a repeat does not make a long wait of the timeout %s',
  async (timeout) => {
    const { api, calls } = await clientOf('cuts', 'answers');
    await api.getGraph({ params, query: { wait: 'all', timeout } });
    expect(calls[1].url).toBe(calls[0].url);
  },
);

test('an address may end in a slash', async () => {
  const { urls, calls } = await clientOf('answers');
  await createApi({ urls: [`${urls[0]}/`], actor: 'test' }).listClusters({});
  expect(calls[0].url).toBe('/api/v1/clusters');
});
