import type { Api } from '../../client/api.ts';
import { DEFAULT_SPACE } from '../../contract/names.ts';
import { withDeadline } from '../../runtime/pause.ts';

const NAME = 'sample';

const SERVICES = { web: 1, checkout: 1, search: 2, payments: 1, inventory: 2, mail: 3 };
const CALLS = [
  ['web', 'checkout'],
  ['web', 'search'],
  ['checkout', 'payments'],
  ['checkout', 'inventory'],
  ['checkout', 'mail'],
  ['search', 'inventory'],
] as const;

/** Makes a small graph of services as any client would: by the API, and then through the gateway. */
export async function createSample(
  api: Api,
  cluster: string,
  { gatewayUrl, token }: { gatewayUrl: string; token: string },
  signal: AbortSignal,
): Promise<void> {
  await api.createGraph({
    params: { cluster, space: DEFAULT_SPACE, name: NAME },
    body: {
      template: 'services',
      schema: {
        search: { services: { on: 'vertices', label: 'service', properties: ['name', 'tier'] } },
      },
      index: { mode: 'deferred' },
    },
    signal,
  });

  const post = (path: string, elements: object[]): Promise<string[]> =>
    withDeadline(30_000, signal, async (deadline) => {
      const response = await fetch(
        `${gatewayUrl}/graphspaces/${DEFAULT_SPACE}/graphs/${NAME}/graph/${path}/batch`,
        {
          method: 'POST',
          headers: { 'content-type': 'application/json', authorization: `Bearer ${token}` },
          body: JSON.stringify(elements),
          signal: deadline,
        },
      );
      if (!response.ok) throw new Error(await response.text());
      return (await response.json()) as string[];
    });

  const ids = await post(
    'vertices',
    Object.entries(SERVICES).map(([name, tier]) => ({
      label: 'service',
      properties: { name, tier },
    })),
  );
  const idOf = (name: string): string | undefined => ids[Object.keys(SERVICES).indexOf(name)];
  const edge = {
    label: 'calls',
    outVLabel: 'service',
    inVLabel: 'service',
    properties: { protocol: 'http' },
  };
  await post(
    'edges',
    CALLS.map(([from, to]) => ({ ...edge, outV: idOf(from), inV: idOf(to) })),
  );
}
