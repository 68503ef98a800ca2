import { expect, onTestFinished, test } from 'vitest';
import { graphOn } from '../support/builtin.ts';
import { preparedDataDir } from '../support/database.ts';
import { startReceiver } from '../support/receivers.ts';
import { until } from '../support/until.ts';
import { startUp } from '../support/up.ts';

const GRAPHS = 1000;

test('a stop and start of `up` with 1,000 graphs pages nobody, and binds first what is asked for', async () => {
  const [flags, receiver] = [
    ['--data-dir', await preparedDataDir(), '--no-sample'],
    await startReceiver(),
  ];
  let up = await startUp(flags);
  onTestFinished(() => up.stop().then(receiver.stop));
  const params = (n: number) => ({ cluster: 'local', space: 'DEFAULT', name: `g${n}` });
  let made = 0;
  const make = async () => {
    while (made < GRAPHS) await up.api.createGraph({ params: params(made++), body: {} });
  };
  await Promise.all(Array.from({ length: 8 }, make));
  await up.stop();

  up = await startUp(flags, { env: { GRAPHWARDEN_WEBHOOK_URL: receiver.url } });
  const ready = async () =>
    (
      await up.api.listGraphSummaries({
        params: { cluster: 'local' },
        query: { state: 'READY', limit: 1 } as any,
      })
    ).total;
  const asked = [0, 500, 999].map((n) =>
    graphOn({ url: up.gatewayUrl }, `g${n}`).ok('GET', '/graph/vertices'),
  );
  await Promise.all(asked);
  expect(await ready()).toBeLessThan(GRAPHS / 2);
  await until('all are bound', async () => (await ready()) === GRAPHS, 200_000);
  expect(receiver.calls).toEqual([]);
}, 900_000);
