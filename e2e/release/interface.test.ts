// A program that follows the release's docs keeps working, but for what CHANGELOG.md gives a step for.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { graphOn, person } from '../support/builtin.ts';
import { startCluster } from '../support/cluster.ts';
import { http } from '../support/http.ts';
import { Part } from '../support/part.ts';
import { startPostgres } from '../support/postgres.ts';
import { freePort, root } from '../support/scratch.ts';
import { until } from '../support/until.ts';
import { releaseRoot } from './build.ts';
import {
  breaksBetween,
  factsOfApi,
  factsOfCommand,
  factsOfMetrics,
  factsOfSchema,
} from './facts.ts';

/** The facts that were given up, by the name under which the changelog has the upgrade step. */
const GIVEN_UP: Record<string, RegExp> = {
  '--verify-rate': /verify-?rate default/i,
  work: /\.work\b/,
  cardinality: /\.properties\.\*\.cardinality always$/,
  search: /\.search\.\*\.properties maxItems \d+$/,
  markers: /markers default "created"$/,
  'X-Graphwarden-Protocol': /x-graphwarden-protocol|Replica header$/i,
};

/** Runs one of each part of the checkout in `folder`, and gives all that it shows to programs. */
async function factsOf(folder: string) {
  const program = join(folder, 'bin/graphwarden.js');
  const database = await startPostgres({ migrated: false });
  const cluster = await startCluster({ program, database, servers: 1, gateways: 1 });
  const nowhere = `http://127.0.0.1:${await freePort()}`;
  const shield = new Part(['shield', '--port', 0, '--metrics-port', 0], {
    DATABASE_URL: cluster.database.url,
    GRAPHWARDEN_OPENSEARCH_URL: nowhere,
  });
  shield.program = program;
  try {
    const stock = ['--cluster', 'stock', '--engine', 'hugegraph', '--server', nowhere];
    const [indexer, agent] = await Promise.all([
      cluster.addIndexer(),
      cluster.addAgent({ flags: stock }),
      shield.start(),
    ]);
    const search = { people: { on: 'vertices' as const, properties: ['name'] } };
    const body = { template: 'social' as const, schema: { search } };
    await cluster.api.createGraph({ params: cluster.graph('g'), body });
    await graphOn(cluster.gateways[0], 'g').ok('POST', '/graph/vertices', person('ann'));
    const [coordinator] = cluster.coordinators;
    const scrape = async ({ metricsUrl }: Part) =>
      (await http('GET', `${metricsUrl}/metrics`)).body;
    await until('the index is measured', async () =>
      (await scrape(coordinator)).includes('index="people"'),
    );
    const parts = [coordinator, ...cluster.servers, ...cluster.gateways, indexer, agent, shield];
    const { createProgram } = await import(join(folder, 'dist/cli/program.js'));
    const file = JSON.parse(readFileSync(join(folder, 'config.schema.json'), 'utf8'));
    return {
      API: [...factsOfApi((await http('GET', `${coordinator.url}/api/v1/openapi.json`)).body)],
      flags: [...factsOfCommand(createProgram())],
      metrics: [...factsOfMetrics((await Promise.all(parts.map(scrape))).join('\n'))],
      settings: [...factsOfSchema(file, 'file', { root: file, input: true })],
      exports: Object.keys(await import(join(folder, 'dist/client/index.js'))),
    };
  } finally {
    await Promise.all([shield.kill(), cluster.stop()]);
  }
}

let released: Record<string, string[]>;
let today: Record<string, string[]>;

beforeAll(async () => {
  [released, today] = await Promise.all([releaseRoot, root].map(factsOf));
});

test.for(['API', 'flags', 'metrics', 'settings', 'exports'])(
  'the %s of the release hold',
  (what) => {
    const explained = (fact: string) => Object.values(GIVEN_UP).some((rule) => rule.test(fact));
    expect(released[what].length).toBeGreaterThan(3);
    expect(breaksBetween(released[what], today[what]).filter((fact) => !explained(fact))).toEqual(
      [],
    );
  },
);

test('whatever was given up is in the changelog', () => {
  const changelog = readFileSync(join(root, 'CHANGELOG.md'), 'utf8');
  const breaks = breaksBetween(Object.values(released).flat(), Object.values(today).flat());
  const amiss = Object.entries(GIVEN_UP).filter(
    ([name, rule]) => !changelog.includes(`\`${name}\``) || !breaks.some((fact) => rule.test(fact)),
  );
  expect(amiss).toEqual([]);
});

test('a lost field, a lost choice and a new demand are each a break', () => {
  const facts = (schema: object) => [...factsOfSchema(schema, 'x', { root: {}, input: true })];
  const before = { properties: { a: { enum: ['one', 'two'] }, b: {} } };
  const after = { properties: { a: { enum: ['one'] }, c: {} }, required: ['c'] };
  expect(breaksBetween(facts(before), facts(after))).toEqual(['x.a = two', 'x.b', 'x.c !']);
});
