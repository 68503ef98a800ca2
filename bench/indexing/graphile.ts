// The same job on graphile-worker: a job for each element, with its batching on. Its tasks read and write
// with the indexer's own code, and pool their elements into bulks, so that only the queues differ.
import { Logger, run, runMigrations } from 'graphile-worker';
import { createBuiltinSource } from '../../server/engines/builtin/source.ts';
import type { StoredIndex } from '../../server/store/index-work/rows.ts';
import { indexShape } from '../../server/store/index-work/shape.ts';
import { signal } from './stage.ts';
import type { Stage } from './stage.ts';

const GATHER_MS = 20;
const POOL = 1000;

function pooledTask({ sql, backend }: Stage, index: StoredIndex) {
  const source = createBuiltinSource(sql);
  async function write(ids: string[]) {
    const version = Date.now() * 1000;
    const documents = await source.read(index, ids, signal);
    const changes = ids.map((id, place) => ({ id, version, document: documents[place] }));
    return backend.write(indexShape(index), changes, signal);
  }
  let open: { ids: string[]; close(): void; written: ReturnType<typeof write> } | undefined;
  function gather() {
    const ids: string[] = [];
    let close = () => {};
    const written = new Promise<string[]>((resolve) => {
      const timer = setTimeout(() => close(), GATHER_MS);
      close = () => (clearTimeout(timer), (open = undefined), resolve(ids));
    }).then(write);
    return { ids, close, written };
  }
  return async (id: string) => {
    const batch = (open ??= gather());
    const place = batch.ids.push(id) - 1;
    if (batch.ids.length === POOL) batch.close();
    const { result } = (await batch.written)[place];
    if (result !== 'done') throw new Error(result);
  };
}

/** Queues the graph's vertices, and gives the function that drains them. */
export async function prepareGraphile(stage: Stage, index: StoredIndex, size: number) {
  const { sql } = stage;
  const options = { connectionString: sql.url, logger: new Logger(() => () => {}) };
  await runMigrations(options);
  await sql.query('TRUNCATE graphile_worker._private_jobs');
  await sql.query(
    `INSERT INTO graphile_worker._private_tasks (identifier) VALUES ('index') ON CONFLICT DO NOTHING`,
  );
  await sql.query(
    `INSERT INTO graphile_worker._private_jobs (task_id, payload)
     SELECT (SELECT id FROM graphile_worker._private_tasks), json_build_object('id', id)
     FROM data_vertices WHERE graph = $1 ORDER BY id`,
    [index.graph],
  );
  await sql.query('ANALYZE graphile_worker._private_jobs');

  return async () => {
    const write = pooledTask(stage, index);
    let [left, began, finish] = [size, 0, () => {}];
    const finished = new Promise<void>((resolve) => (finish = resolve));
    const concurrentJobs = 3 * POOL;
    const localQueue = { size: concurrentJobs + 1 };
    const runner = await run({
      ...options,
      noHandleSignals: true,
      preset: {
        worker: { concurrentJobs, localQueue, completeJobBatchDelay: 50, failJobBatchDelay: 50 },
      },
      taskList: {
        async index(payload) {
          // Its start is not counted, nor the removal of its last jobs.
          began ||= performance.now();
          await write((payload as { id: string }).id);
          if (--left === 0) finish();
        },
      },
    });
    await finished;
    const tookMs = performance.now() - began;
    await runner.stop();
    return tookMs;
  };
}
