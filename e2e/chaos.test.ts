import { expect, it } from 'vitest';
import { runCampaign } from './chaos/campaign.ts';
import { check } from './chaos/checker.ts';
import { builtinEngine } from './chaos/engines/builtin.ts';
import { report } from './chaos/report.ts';
import { hasPostgres } from './support/postgres.ts';

it.skipIf(!hasPostgres)(
  'keeps every guarantee through a short fault campaign',
  { timeout: 600_000 },
  async () => {
    const seed = Number(process.env.SEED ?? 1);
    const engine = builtinEngine({ openSearch: false });
    const { history } = await runCampaign({ engine, seed, faults: 20 });
    const violations = check(history);
    expect(violations, report(history, violations)).toEqual([]);
  },
);
