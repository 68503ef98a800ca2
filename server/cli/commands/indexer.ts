import { randomBytes } from 'node:crypto';
import { setFlagsFromString } from 'node:v8';
import { Command, Option } from 'commander';
import type { Running } from '../../runtime/listen.ts';
import { listenSettings, withListenOptions } from '../listen-flags.ts';
import type { ListenFlags } from '../listen-flags.ts';
import {
  checkedBy,
  clusterOption,
  databaseUrl,
  durationOption,
  idOption,
  portOption,
  wholeNumber,
} from '../options.ts';
import { runPart } from '../run-part.ts';
import type { PartContext } from '../run-part.ts';

interface Flags extends ListenFlags {
  cluster: string;
  id?: string;
  lease: number;
  batch: number;
  concurrency: number;
  poll: number;
  recheck: number;
  verifyRate: number;
  connections: number;
}

async function start(flags: Flags, { signal, log }: PartContext): Promise<Running> {
  const { createBuiltinSource } = await import('../../engines/builtin/source.ts');
  const { startIndexer } = await import('../../indexer/indexer.ts');
  const { createMetrics } = await import('../../runtime/health.ts');
  const { openDatabase } = await import('../../store/open.ts');
  const { connectSearch } = await import('../search-pool.ts');

  // A drain makes garbage fast, and V8 would answer that by letting the heap grow to four times what is live.
  setFlagsFromString('--heap-growing-percent=50');
  const { cluster, connections, batch, concurrency, verifyRate } = flags;
  const search = connectSearch(log, connections);
  const database = await openDatabase({ url: databaseUrl(), log, connections }, signal);
  const { url, stopped } = await startIndexer(
    {
      cluster,
      id: flags.id ?? `indexer-${randomBytes(4).toString('hex')}`,
      ...listenSettings(flags),
      database,
      source: createBuiltinSource(database),
      backends: search.backends,
      settings: {
        leaseMs: flags.lease,
        pollMs: flags.poll,
        recheckMs: flags.recheck,
        batch,
        concurrency,
        verifyRate,
      },
      metrics: createMetrics(),
      log,
    },
    signal,
  );
  return { url, stopped: stopped.then(() => search.close()).then(() => database.close()) };
}

function countOption(flags: string, description: string, fallback: number, max: number): Option {
  return new Option(flags, description).argParser(checkedBy(wholeNumber(1, max))).default(fallback);
}

export function indexerCommand(): Command {
  return withListenOptions(new Command('indexer'))
    .description(
      "Write a cluster's queued changes to its search indexes, on the database at DATABASE_URL",
    )
    .addOption(clusterOption())
    .addOption(idOption("this indexer's name (default: a random one)"))
    .addOption(portOption('--port <port>', 'for /healthz, /readyz and /metrics', 7403))
    .addOption(
      durationOption(
        '--lease <time>',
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
        '--poll <time>',
        'how often it looks for work unprompted',
        '200ms',
        '10ms',
        '1m',
      ),
    )
    .addOption(
      durationOption(
        '--recheck <time>',
        'how long after a write was given up its items are written once more',
        '5m',
      ),
    )
    .addOption(
      countOption(
        '--verify-rate <count>',
        'the items a second that a verify checks',
        5000,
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
