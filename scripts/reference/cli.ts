import type { Command, Option } from 'commander';
import { EXIT } from '../../server/cli/exit-codes.ts';
import { createProgram } from '../../server/cli/program.ts';
import { keysOf } from './comments.ts';
import { code, codes, page, sentence, table } from './markdown.ts';

const commandsOf = (command: Command): Command[] =>
  command.commands.flatMap((one) => [one, ...commandsOf(one)]);

const pathOf = (command: Command): string =>
  command.parent?.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();

function rowOf(option: Option): string[] {
  const { flags, description, argChoices, envVar, mandatory, negate } = option;
  const fallback = option.defaultValueDescription ?? (negate ? '' : (option.defaultValue ?? ''));
  const meaning = [sentence(description), argChoices && `One of ${codes(argChoices)}.`];
  return [
    code(flags),
    mandatory && !fallback ? 'required' : /^(none|false|)$/.test(fallback) ? '' : code(fallback),
    envVar ? code(envVar) : '',
    meaning.filter(Boolean).join(' '),
  ];
}

const HEAD = ['Flag', 'Default', 'Variable', 'Meaning'];

export function cliReference(): string {
  const program = createProgram();
  const commands = commandsOf(program);
  const rows = commands.flatMap(({ options }) => options.map((option) => rowOf(option).join('\n')));
  const shared = [...new Set(rows)].filter((row) => rows.filter((one) => one === row).length > 10);
  const isShared = (option: Option): boolean => shared.includes(rowOf(option).join('\n'));

  function section(command: Command): string[] {
    const own = command.options.filter((option) => !isShared(option));
    const common = command.options.filter(isShared).map(({ long = '' }) => long);
    const usage = command.usage().replace('[options]', '').trim();
    return [
      `${command.parent === program ? '##' : '###'} ${pathOf(command)}`,
      `${code(`graphwarden ${pathOf(command)} ${usage}`.trim())}: ${sentence(command.description())}`,
      common.length ? `It takes the [common flags](#common-flags) ${codes(common)}.` : '',
      own.length ? table(HEAD, own.map(rowOf)) : '',
    ];
  }

  return page(
    'Command line',
    'A duration has a unit: `500ms`, `10s`, `5m`, `1h` or `30d`. A flag that would have no effect is refused.',
    program.commands.map((command) => `[${command.name()}](#${command.name()})`).join(' · '),
    '## Exit codes',
    table(
      ['Code', 'Meaning'],
      keysOf('cli/exit-codes.ts', 'EXIT').map(([key, text]) => [
        String(EXIT[key as keyof typeof EXIT]),
        text,
      ]),
    ),
    '## Common flags',
    table(
      HEAD,
      shared.map((row) => row.split('\n')),
    ),
    ...commands.flatMap(section),
  );
}
