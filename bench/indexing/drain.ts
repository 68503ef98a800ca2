import { setTimeout as sleep } from 'node:timers/promises';
import { http } from '../../e2e/support/http.ts';
import { createBuiltinSource } from '../../server/engines/builtin/source.ts';
import { bulkLines } from '../../server/search/opensearch/bulk.ts';
import { aliasName } from '../../server/search/opensearch/layout.ts';
import { setPaused } from '../../server/store/index-work/controls.ts';
import type { StoredIndex } from '../../server/store/index-work/rows.ts';
import { indexShape } from '../../server/store/index-work/shape.ts';
import { report } from '../report.ts';
import { record, wanted } from '../results.ts';
import { inTurns } from '../turns.ts';
import { prepareGraphile } from './graphile.ts';
import { signal } from './stage.ts';
import type { Stage } from './stage.ts';

const TARGETS = { plain: 0.85, graphile: 1.5, kept: 0.9 };
/** The indexer's defaults. */
const [BATCH, AT_ONCE] = [2000, 3];
/** OpenSearch's compiler needs these runs, before the first size. */
const WARM_UP = 3;

/** Gets its backlog ready, and gives the function that drains it and says how many milliseconds that took. */
type Contender = (stage: Stage, index: StoredIndex, size: number) => Promise<() => Promise<number>>;

/** Vertices with a title of 3 words, a body of 20 and a number. Of the 5,000 words, a few are common. */
async function seed({ sql }: Stage, { graph }: StoredIndex, size: number) {
  const word = 'to_hex((1 + floor(5000 * random() ^ 3))::int * 40503)';
  const words = (count: number) => `concat_ws(' ', ${Array(count).fill(word).join(', ')})`;
  await sql.query(
    `INSERT INTO data_vertices (graph, id, label, properties)
     SELECT $1, 'Sitem' || lpad(n::text, 9, '0'), 1,
            jsonb_build_object('title', ${words(3)}, 'body', ${words(20)}, 'stock', n % 1000)
     FROM generate_series(1, $2::int) n`,
    [graph, size],
  );
  await sql.query('VACUUM ANALYZE data_vertices');
}

const preparePlain: Contender = async ({ sql, plainBulk }, index) => {
  const source = createBuiltinSource(sql);
  const bulks: Buffer[] = [];
  let after: string | undefined;
  do {
    const { ids, next } = await source.scan(index, { limit: BATCH, after }, signal);
    const documents = await source.read(index, ids, signal);
    const lines = ids.map((id, place) => bulkLines({ id, version: 1, document: documents[place] }));
    if (ids.length) bulks.push(Buffer.from(lines.join('')));
    after = next;
  } while (after);

  return async () => {
    const began = performance.now();
    const send = async () => {
      while (bulks.length) await plainBulk(index.id, bulks.shift()!);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, send));
    return performance.now() - began;
  };
};

const prepareIndexer: Contender = async ({ sql }, { id, graph }, size) => {
  const done = async () =>
    Number((await sql.query<any>('SELECT done FROM search_indexes WHERE id = $1', [id]))[0].done);
  await setPaused(sql, id, true);
  // A lease that ran out in an earlier round has left rows for a recheck.
  await sql.query('DELETE FROM index_work WHERE index = $1', [id]);
  await sql.query(
    `INSERT INTO index_work (index, element, state, token)
     SELECT $1, id, 0, nextval('index_tokens') FROM data_vertices WHERE graph = $2 ORDER BY id`,
    [id, graph],
  );
  const goal = (await done()) + size;

  return async () => {
    const began = performance.now();
    await setPaused(sql, id, false);
    // Each look takes from the same two cores, so it looks often only near the end.
    for (let left = size; left > 0; left = goal - (await done()))
      await sleep(10 + Math.min(left / 200, 500));
    return performance.now() - began;
  };
};

/** Elements a second, into an empty index that must then hold them all. */
async function rateOf(contender: Contender, stage: Stage, index: StoredIndex, size: number) {
  const drain = await contender(stage, index, size);
  await stage.sql.query('CHECKPOINT');
  const spent = stage.meterProcessors();
  const tookMs = await drain();
  console.error(`  ${contender.name.replace('prepare', '')}, µs for each element: ${spent(size)}`);
  await stage.backend.refresh(index.id, signal);
  const { count } = (await http('GET', `${stage.node.url}/${aliasName(index.id)}/_count`)).body;
  if (count !== size) throw new Error(`The index holds ${count} documents of ${size}.`);
  // Its merges and the queue's dead rows must not be the next contender's burden.
  await stage.backend.drop(index.id, signal);
  await stage.backend.create(indexShape(index), signal);
  await stage.sql.query('VACUUM');
  return size / (tookMs / 1000);
}

const RIVALS = [
  { id: 'plain', name: 'plain _bulk', prepare: preparePlain },
  { id: 'graphile', name: 'graphile-worker', prepare: prepareGraphile },
] as const;

/** Each contender's median rate. */
async function ratesAt(stage: Stage, contenders: Contender[], size: number, first: boolean) {
  const { index } = await stage.createGraph();
  await seed(stage, index, size);
  return inTurns(
    contenders.map((contender) => () => rateOf(contender, stage, index, size)),
    { warmUp: first ? WARM_UP : 0 },
  );
}

export async function measureDrains(stage: Stage, sizes: number[]) {
  const rivals = RIVALS.filter(({ id }) => id === 'plain' || wanted(id));
  const contenders = [prepareIndexer, ...rivals.map(({ prepare }) => prepare)];
  const rows = [['backlog', 'indexer', 'beside', 'its rate', 'ratio', 'target', '']];
  const spelled = (size: number) => size.toLocaleString('en');
  let first: number | undefined;
  for (const size of sizes) {
    const [ours, ...theirs] = await ratesAt(stage, contenders, size, first === undefined);
    const compare = (id: keyof typeof TARGETS, name: string, rate: number) => {
      const [value, target] = [ours / rate, TARGETS[id]];
      const label = `Draining ${spelled(size)}: rate against ${name}`;
      const verdict = record({ id: `indexing.${id}-${size}`, label, value, target, atMost: false });
      rows.push([
        spelled(size),
        ours.toFixed(0),
        name,
        rate.toFixed(0),
        value.toFixed(2),
        String(target),
        verdict,
      ]);
    };
    rivals.forEach(({ id, name }, place) => compare(id, name, theirs[place]));
    if (first) compare('kept', `its own at ${spelled(sizes[0])}`, first);
    first ??= ours;
  }
  report('Draining a backlog into OpenSearch, in elements a second', rows);
}
