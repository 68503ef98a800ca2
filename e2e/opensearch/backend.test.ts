import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { openSearchSettings } from '../../server/cli/opensearch-settings.ts';
import type { IndexShape } from '../../server/search/backend.ts';
import { OpenSearchBackend } from '../../server/search/opensearch/opensearch.ts';
import { never, pass, startHttpProxy } from '../support/http-proxy.ts';
import type { HttpProxy } from '../support/http-proxy.ts';
import { http } from '../support/http.ts';
import { sharedOpenSearch } from '../support/opensearch.ts';
import { scratchFolder } from '../support/scratch.ts';
import { allPages, newShape, signal } from '../support/search-contract.ts';
import { testSearchContract, titled } from '../support/search-contract.ts';

const { url } = sharedOpenSearch();

function open(settings: Record<string, string>) {
  const env = Object.entries(settings).map(([name, text]) => [
    `GRAPHWARDEN_OPENSEARCH_${name}`,
    text,
  ]);
  return new OpenSearchBackend(openSearchSettings(Object.fromEntries(env))!);
}

describe('the contract', () => testSearchContract(() => open({ URL: url })));

describe('through a proxy', () => {
  let proxy: HttpProxy;
  let backend: OpenSearchBackend;
  let index: IndexShape;
  let address: string;
  beforeEach(async () => {
    proxy = await startHttpProxy(url);
    backend = open({ URL: proxy.url });
    await backend.create((index = newShape()), signal);
    address = `${url}/graphwarden-${index.uid}`;
  });
  afterEach(async () => {
    await http('DELETE', address);
    await proxy.stop();
    await backend.close();
  });

  const put = (id: string, text = id) => ({ id, version: 1, document: titled(text) });
  const both = [put('a'), { id: 'b', version: 1, document: null }];
  const results = async (changes = both) =>
    (await backend.write(index, changes, signal)).map(({ result }) => result);

  test('no answer but a result for each item confirms anything', async () => {
    const item = { status: 404, error: { type: 'shard_not_found_exception' } };
    for (const reply of [
      ...[400, 401, 404, 429, 500, 503].map((status) => ({ status, body: '{}' })),
      { status: 502, body: '<html>' },
      { status: 200, body: '{"errors":false,"items":[]}' },
      {
        status: 200,
        body: JSON.stringify({ items: [{ index: { status: 404 } }, { delete: item }] }),
      },
    ]) {
      proxy.rule = () => reply;
      expect(await results(), inspect(reply)).toEqual(['retry', 'retry']);
    }
    proxy.rule = never;
    const hasty = open({ URL: proxy.url, TIMEOUT: '50ms' });
    expect(await hasty.write(index, [put('a')], signal)).toEqual([
      { result: 'retry', reason: 'OpenSearch did not answer: no answer within 0.05 s' },
    ]);
    await hasty.close();
  });

  test('an index that is read-only or closed makes no dead letters', async () => {
    await http('PUT', `${address}/_settings`, { 'index.blocks.write': true });
    expect(await results()).toEqual(['retry', 'retry']);
    await http('POST', `${address}/_close`);
    expect(await results()).toEqual(['retry', 'retry']);
  });

  test('a request that is too large is split, until only the item at fault is left', async () => {
    proxy.rule = (request) =>
      request.body.length > 500 ? { status: 413, body: '' } : pass(request);
    const changes = [...'abcdefg'].map((id) => put(id, id === 'c' ? 'x'.repeat(500) : id));
    expect(await results(changes)).toEqual('done done dead done done done done'.split(' '));
  });

  test('a lost alias is put back by a create, and nothing takes its name meanwhile', async () => {
    await http('DELETE', `${address}/_alias/*`);
    expect(await results([both[1]])).toEqual(['missing']);
    expect(Object.keys((await http('GET', `${address}*`)).body)).toHaveLength(1);
    await backend.create(index, signal);
    expect(await results()).toEqual(['done', 'done']);
  });

  test('a create that arrives after the index was filled and deleted leaves it missing', async () => {
    await http('DELETE', address);
    await backend.create(index, signal, async () => false);
    expect(await results()).toEqual(['missing', 'missing']);
    await backend.create(index, signal, async () => true);
    expect(await results()).toEqual(['done', 'done']);
  });

  test('a scan finds documents that were put there by hand, and they can be deleted', async () => {
    await results([put('ours')]);
    for (const [id, body] of Object.entries({ w: { id: 'ours' }, x: {}, y: {}, z: { f0: 'z' } }))
      await http('PUT', `${address}/_doc/${id}`, body);
    const scan = async () => {
      await backend.refresh(index.uid, signal);
      return allPages((after) => backend.scan(index.uid, { limit: 1, after }, signal));
    };
    expect(await scan()).toEqual(['x', 'y', 'z', 'ours', 'w']);
    await results([...'wxyz'].map((id) => ({ id, version: 9, document: null })));
    expect(await scan()).toEqual(['ours']);
  });

  test('callers that overlap share their refreshes', async () => {
    let requests = 0;
    proxy.rule = (request) => (requests++, pass(request));
    await Promise.all(Array.from({ length: 8 }, () => backend.refresh(index.uid, signal)));
    expect(requests).toBe(2);
  });
});

test('credentials go only to a trusted certificate, and never into an error', async () => {
  const folder = scratchFolder();
  const subject = '-subj /CN=search -addext subjectAltName=IP:127.0.0.1';
  const make = `req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key -out cert ${subject}`;
  execFileSync('openssl', make.split(' '), { cwd: folder, stdio: 'ignore' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(folder, name), 'utf8'));
  const proxy = await startHttpProxy(url, { key, cert });
  onTestFinished(proxy.stop);
  const PASSWORD = 'p@ss:wörd/%41';
  const basic = (password: string) => Buffer.from(`warden:${password}`).toString('base64');
  let heard = 0;
  proxy.rule = (request) => {
    heard++;
    const known = request.headers.authorization === `Basic ${basic(PASSWORD)}`;
    return known ? pass(request) : { status: 401, body: '' };
  };
  const index = newShape();
  async function create(settings: { PASSWORD: string; CA_FILE?: string }) {
    const backend = open({ URL: proxy.url, USERNAME: 'warden', ...settings });
    const error = await backend.create(index, signal).catch((error) => error);
    await backend.close();
    for (const secret of [settings.PASSWORD, basic(settings.PASSWORD)])
      expect(inspect(error, { depth: null, showHidden: true })).not.toContain(secret);
    return error?.message;
  }

  const CA_FILE = join(folder, 'cert');
  expect(await create({ PASSWORD })).toContain('self-signed certificate');
  expect(heard).toBe(0);
  expect(await create({ PASSWORD: 'mistaken', CA_FILE })).toBe(
    'OpenSearch answered 401: check the credentials',
  );
  expect(await create({ PASSWORD, CA_FILE })).toBeUndefined();
  expect((await http('DELETE', `${url}/graphwarden-${index.uid}`)).status).toBe(200);
});
