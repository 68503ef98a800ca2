import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { once } from 'node:events';
import { CommanderError } from 'commander';
import type { Command } from 'commander';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { scratchFolder } from '../../e2e/support/scratch.ts';
import { createLog } from '../runtime/log.ts';
import { EXIT, exitCodeOf } from './exit-codes.ts';
import { readPassword } from './login-flags.ts';
import { createProgram } from './program.ts';
import { planOfFlags } from './up/from-flags.ts';
import { partsOf } from './up/parts.ts';

const HUGE = '--engine hugegraph --server http://a:8080';
const JANUS = '--engine janusgraph --server http://a:8182';

/** Stands for a coordinator. A mistake must be found before it is called. */
const coordinator = createServer((_, response) => response.writeHead(500).end());
beforeAll(() => once(coordinator.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => void coordinator.close());
afterEach(() => void vi.unstubAllEnvs());

function quiet(command: Command) {
  command.configureOutput({ writeErr() {} }).commands.forEach(quiet);
  return command;
}

/** Gives the flags of a command that would start something, and does not run it. */
async function parse(words: string[]) {
  const program = quiet(createProgram());
  const command = program.commands.find((one) => one.name() === words[0])!.action(() => {});
  await program.parseAsync(words, { from: 'user' });
  return command.opts<any>();
}

async function expectUsageError(call: () => unknown, words: string) {
  const error = await Promise.resolve()
    .then(call)
    .then(
      () => undefined,
      (error) => error,
    );
  expect(error?.message).toContain(words);
  if (!(error instanceof CommanderError)) expect(exitCodeOf(error)).toBe(EXIT.usage);
}

test.for([
  ...['up', 'agent', 'doctor'].flatMap((command) => [
    [
      `${command} ${JANUS} --gremlin-port 8182`,
      '--gremlin-port is for --engine hugegraph, not janusgraph',
    ],
    [`${command} ${JANUS} --master http://a:8182`, '--master is for --engine hugegraph'],
    [
      `${command} ${HUGE} --dns-server 127.0.0.1`,
      '--dns-server needs a --server that begins with dns+',
    ],
    [`${command} ${HUGE} --username me`, '--username needs --password-file'],
  ]),
  ...[
    '--server http://a:1',
    '--without-agent http://a:1',
    '--username me',
    '--password-file f',
    '--observe',
    '--route-to-unknown',
  ].map((flag) => [
    `up ${flag}`,
    `${flag.split(' ')[0]} is for --engine hugegraph or janusgraph, not builtin`,
  ]),
  ['indexer --password-file f', '--password-file is for'],
  [`up ${JANUS} --markers all`, '--markers is for --engine hugegraph'],
  [`up ${HUGE} --shield-port 1`, '--shield-port is for --engine janusgraph'],
  [`up ${HUGE} --no-sample`, '--no-sample is for --engine builtin'],
])('a flag that would have no effect is refused: %s', ([line, words]) =>
  expectUsageError(() => parse(line.split(' ')), words),
);

test.for([
  ['up --engine hugegraph', 'Name each server'],
  [`up ${HUGE} --server http://a:8080`, 'named twice'],
  [`up ${HUGE} --gremlin-port 1,2`, 'Give --gremlin-port once'],
  [`up ${HUGE} --master http://b:8080`, 'not among the servers'],
  [`up ${HUGE} --password-file /no/such/file`, 'Cannot read --password-file: no such file'],
  [`up ${JANUS} --shield-port 7404`, 'needs the address of the index'],
  ['up --tls-cert c', 'together'],
  ['up --advertise http://a', 'a host alone'],
  ['up --gateway-port 7400', 'to both'],
])('flags that do not fit together are bad usage: %s', ([line, words]) =>
  expectUsageError(async () => planOfFlags(await parse(line.split(' '))), words),
);

test.for([
  ['cluster declare --engine builtin --no-observe', '--no-observe is for'],
  ['cluster detach a --cluster b', 'Name one cluster'],
  ['cluster detach ', "value '' is invalid for argument 'name'"],
  ['cluster forget a --cluster b', "unknown option '--cluster'"],
  ['token revoke a --cluster b', "unknown option '--cluster'"],
  ['token list --data-dir d', '--data-dir needs --database'],
  ['token revoke a/b', "Give the token's name"],
  ['graph list --token-file /no/such/file', 'Cannot read --token-file'],
  ['replica drain a --timeout 1m', 'need --wait'],
  ['replica drain a --keep', 'need --wait'],
  ['index status g --state paused', 'takes no graph'],
  ['gateway list --port 1', '--port is for running a gateway'],
  ['gateway --workers 2 forget a', '--workers is for running a gateway'],
  ['gateway lst', 'too many arguments'],
  ['instance close', 'either ids or --all'],
  ['alert silence a', 'first 4 characters'],
])('an operation is refused before any call: %s', ([line, words]) => {
  vi.stubEnv('GRAPHWARDEN_URL', `http://127.0.0.1:${(coordinator.address() as AddressInfo).port}`);
  return expectUsageError(
    () => quiet(createProgram()).parseAsync(line.split(' '), { from: 'user' }),
    words,
  );
});

test('a wrong variable is bad usage too', async () => {
  vi.stubEnv('DATABASE_URL', 'mysql://a');
  await expectUsageError(async () => planOfFlags(await parse(['up'])), 'Set DATABASE_URL');
  vi.stubEnv('GRAPHWARDEN_LOG_LEVEL', 'loud');
  await expectUsageError(() => createLog('test'), 'must be one of debug, info');
});

test.for([
  '',
  `${HUGE} --markers all`,
  `${JANUS} --shield-port 7404`,
  '--engine janusgraph --server dns+http://a:8182 --dns-server 127.0.0.1',
])('every part takes the flags that up gives it: %s', async (line) => {
  vi.stubEnv('GRAPHWARDEN_OPENSEARCH_URL', 'http://search:9200');
  const { clusters } = planOfFlags(await parse(`up ${line}`.trim().split(' ')));
  const site = { coordinatorUrl: 'http://c', dataDir: 'd', embeddedDatabase: true, token: {} };
  const parts = partsOf(clusters[0], site);
  expect(parts.length).toBeGreaterThan(1);
  for (const { args } of parts)
    expect(await parse(args.map(String))).toMatchObject({ cluster: 'local' });
});

test('a password file keeps its spaces, and not its byte order mark or its line end', () => {
  const file = join(scratchFolder(), 'password');
  writeFileSync(file, '\uFEFF pässword \r\n');
  expect(readPassword(file)).toBe(' pässword ');
});

test.for(['\uFEFFsecret\r\n', 'secret'])('a password file in UTF-16 is refused (%#)', (text) => {
  const file = join(scratchFolder(), 'password');
  writeFileSync(file, text, 'utf16le');
  expect(() => readPassword(file)).toThrow('it is not UTF-8; save it as UTF-8, not as UTF-16');
});
