// The overview in Chromium at three sizes of cluster: its time to be usable, and its longest task in a burst.
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import type { Page } from '@playwright/test';
import { startCluster } from '../e2e/support/cluster.ts';
import { startPostgres } from '../e2e/support/postgres.ts';
import { findChromium } from '../e2e/support/programs.ts';
import { numbered, standInFleet } from '../e2e/support/stand-in-fleet.ts';
import { until } from '../e2e/support/until.ts';
import { ms, percentile, report } from './report.ts';
import { record } from './results.ts';

const SIZES = (process.env.GRAPHS ?? '10,500,5000').split(',').map(Number);
const REPLICAS = 20;
const LOADS = Number(process.env.LOADS ?? 11);
const LOAD_TARGET = 1.5;
const BURST = { perSecond: 1000, seconds: 10 };
/** The burst tails off as the last bindings mend, so it is sent faster to average its rate. */
const HEADROOM = 1.15;
const TASK_TARGET_MS = 100;
const SHORTEST_REPORTED_MS = 50;

const executablePath = findChromium();
if (!executablePath) throw new Error('This benchmark needs Chromium.');
const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] });

/** Each size has its own coordinator and database, so that the small one pays nothing for the large. */
async function startStage(graphs: number) {
  const cluster = await startCluster({
    database: await startPostgres({ durable: true }),
    servers: 0,
  });
  const { url } = cluster.coordinators[0];
  const plan = {
    cluster: 'fleet',
    graphs: numbered('tenant_', graphs),
    replicas: numbered('node-', REPLICAS),
  };
  return { graphs, cluster, url, fleet: await standInFleet(url, plan) };
}
type Stage = Awaited<ReturnType<typeof startStage>>;

/**
 * Runs in the page. Usable means live, with the verdict, the alerts and a full matrix painted, and the
 * main thread free to take input.
 */
const PROBE = `
  window.longTasks = [];
  new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((task) => task.duration)))
    .observe({ type: 'longtask' });
  window.usable = new Promise((resolve) => {
    const look = () => {
      const rows = document.querySelectorAll('[role=grid] tbody [role=row]');
      const drawn =
        document.querySelector('[data-connection=live]') &&
        !document.querySelector('[role=status][aria-label=Loading]') &&
        rows.length > 0 &&
        [...rows].every((row) => row.querySelectorAll('[data-tone]').length > ${REPLICAS});
      if (drawn) setTimeout(() => resolve(performance.now()));
      else requestAnimationFrame(look);
    };
    look();
  });`;

/** Opens the overview with an empty cache. */
async function withOverview<T>({ url }: Stage, use: (page: Page, usableMs: number) => Promise<T>) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(PROBE);
  await page.goto(url, { waitUntil: 'commit' });
  await page.waitForFunction('window.usable');
  return use(page, await page.evaluate<number>('window.usable')).finally(() => page.close());
}

/** The sizes take turns, so that all meet the same noise. The first round warms up. */
async function measureLoads(stages: Stage[]) {
  const times = stages.map(() => [] as number[]);
  for (let round = 0; round <= LOADS; round++) {
    for (const [place, stage] of stages.entries()) {
      await withOverview(stage, async (_, usableMs) => round && times[place].push(usableMs));
    }
  }
  const [smallest] = times.map((each) => percentile(each, 0.5));
  report(`Until the overview is usable, with ${REPLICAS} replicas; ${LOADS} loads each`, [
    ['graphs', 'median', 'slowest', 'ratio', `target ${LOAD_TARGET}`],
    ...times.map((each, place) => {
      const ratio = percentile(each, 0.5) / smallest;
      const { graphs } = stages[place];
      const judged = place
        ? record({
            id: `dashboard.load-${graphs}`,
            label: `Until the overview is usable: ${graphs.toLocaleString('en')} graphs against ${stages[0].graphs}`,
            value: ratio,
            target: LOAD_TARGET,
            atMost: true,
          })
        : '';
      return [graphs, ms(percentile(each, 0.5)), ms(Math.max(...each)), ratio.toFixed(2), judged];
    }),
  ]);
}

async function measureBurst(stage: Stage) {
  const { api } = stage.fleet;
  const revision = async () => (await api.listEvents({ query: { limit: 1 } })).items[0].revision;
  return withOverview(stage, async (page) => {
    await sleep(500);
    // A page that had stopped drawing would have no long task either.
    await page.evaluate(`
      longTasks.length = 0;
      window.redraws = 0;
      new MutationObserver(() => redraws++).observe(document.querySelector('[role=grid] tbody'), {
        childList: true, characterData: true, subtree: true,
      });`);
    const [from, began] = [await revision(), performance.now()];
    await stage.fleet.churn(BURST.perSecond * HEADROOM, BURST.seconds);
    const rate = ((await revision()) - from) / ((performance.now() - began) / 1000);
    await until('the page has caught up', () =>
      page.evaluate(`!document.querySelector('[role=grid] [data-tone=bad]')`),
    );
    const tasks = await page.evaluate<number[]>('longTasks');
    const redraws = await page.evaluate<number>('redraws');
    const longest = Math.max(0, ...tasks);
    const real = rate >= BURST.perSecond && redraws >= BURST.seconds;
    return [
      stage.graphs,
      Math.round(rate),
      redraws,
      tasks.length,
      longest ? ms(longest) : `under ${SHORTEST_REPORTED_MS} ms`,
      real
        ? record({
            id: `dashboard.task-${stage.graphs}`,
            label: `No task is longer than this in a burst, with ${stage.graphs.toLocaleString('en')} graphs`,
            value: Math.max(longest, SHORTEST_REPORTED_MS),
            target: TASK_TARGET_MS,
            atMost: true,
            unit: 'ms',
          })
        : 'VOID: too few changes or redraws',
    ];
  });
}

const stages: Stage[] = [];
try {
  for (const graphs of SIZES) stages.push(await startStage(graphs));
  await measureLoads(stages);
  const bursts = [];
  for (const stage of stages.slice(1)) bursts.push(await measureBurst(stage));
  report(`The overview's main thread in a burst of changes, for ${BURST.seconds} s`, [
    [
      'graphs',
      'changes/s',
      'redraws',
      'tasks over 50 ms',
      'longest',
      `target ${TASK_TARGET_MS} ms`,
    ],
    ...bursts,
  ]);
} finally {
  await Promise.all(stages.map(({ fleet }) => fleet.stop()));
  await Promise.all([browser.close(), ...stages.map(({ cluster }) => cluster.stop())]);
}
