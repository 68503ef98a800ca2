import { randomBytes } from 'node:crypto';
import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import { BUILT_IN, engineNamed } from '../../engines/list.ts';
import type { Running } from '../../runtime/listen.ts';
import { engineOption, WITH_INDEXES } from '../engines.ts';
import type { WiringFlags } from '../indexer/wiring.ts';
import { listenOptions, listenSettings } from '../listen-flags.ts';
import type { ListenFlags } from '../listen-flags.ts';
import {
  clusterOption,
  countOption,
  databaseUrl,
  durationOption,
  idOption,
  portOption,
  withOptions,
} from '../options.ts';
import { runPart } from '../run-part.ts';
import type { PartContext } from '../run-part.ts';
import { loginOptions } from '../login-flags.ts';

interface Flags extends ListenFlags, WiringFlags {
  id?: string;
  lease: number;
  batch: number;
  concurrency: number;
  poll: number;
  recheck: number;
  verifyRate: number;
  routineRate: number;
}

async function start(flags: Flags, { signal, log }: PartContext): Promise<Running> {
  const { startIndexer } = await import('../../indexer/indexer.ts');
  const { createMetrics } = await import('../../runtime/health.ts');
  const { openDatabase } = await import('../../store/open.ts');

  // A drain makes garbage fast, and V8 would answer that by letting the heap grow to four times what is live.
  setFlagsFromString('--heap-growing-percent=50');
  const { cluster, connections, batch, concurrency, verifyRate, routineRate } = flags;
  const wiring =
    engineNamed(flags.engine)?.indexedBy === 'engine'
      ? (await import('../indexer/engine-indexes.ts')).wireEngineIndexes
      : (await import('../indexer/own-indexes.ts')).wireOwnIndexes;
  const wire = await wiring(flags, { signal, log });
  const database = await openDatabase({ url: databaseUrl(), log, connections }, signal);
  const workload = wire(database);
  const { url, stopped } = await startIndexer(
    {
      cluster,
      id: flags.id ?? `indexer-${randomBytes(4).toString('hex')}`,
      ...listenSettings(flags),
      database,
      backends: workload.backends,
      tasks: workload.tasks,
      settings: {
        leaseMs: flags.lease,
        pollMs: flags.poll,
        recheckMs: flags.recheck,
        batch,
        concurrency,
        verifyRate,
        routineRate,
      },
      metrics: createMetrics(),
      log,
    },
    signal,
  );
  return { url, stopped: stopped.then(() => workload.close()).then(() => database.close()) };
}

export function indexerCommand(): Command {
  return withOptions(new Command('indexer'), [...listenOptions(), ...loginOptions()])
    .description(
      "Write a cluster's queued changes to its search indexes, on the database at DATABASE_URL",
    )
    .addOption(clusterOption())
    .addOption(engineOption("the cluster's engine", WITH_INDEXES).default(BUILT_IN))
    .addOption(idOption("this indexer's name (default: a random one)"))
    .addOption(portOption('--port <port>', 'for /healthz, /readyz and /metrics', 7403))
    .addOption(
      durationOption(
        '--lease <duration>',
        "how long a claim lasts, and so how long a dead indexer's items wait",
        '30s',
        '100ms',
        '4m',
      ),
    )
    .addOption(countOption('--batch <count>', 'the most items in one claim', 2000, 10_000))
    .addOption(
      countOption(
        '--concurrency <count>',
        'the batches of one index that may be under way at once',
        3,
        32,
      ),
    )
    .addOption(
      durationOption(
        '--poll <duration>',
        'how often it looks for work unprompted',
        '200ms',
        '10ms',
        '1m',
      ),
    )
    .addOption(
      durationOption(
        '--recheck <duration>',
        'how long after a write was given up its items are written once more',
        '5m',
      ),
    )
    .addOption(
      countOption(
        '--verify-rate <count>',
        'the items a second that a verify checks',
        50_000,
        1_000_000,
      ),
    )
    .addOption(
      durationOption(
        '--routine-every <duration>',
        "how often each of an engine's own indexes is verified and repaired",
        '4m',
        '1s',
        '30d',
      ),
    )
    .addOption(
      countOption(
        '--routine-rate <count>',
        'the items a second that such a verify checks',
        100,
        1_000_000,
      ),
    )
    .addOption(
      countOption(
        '--connections <count>',
        'the most database connections for the queue, and as many for PostgreSQL indexes',
        8,
        1000,
      ),
    )
    .action((flags: Flags) => runPart('indexer', (context) => start(flags, context)));
}
