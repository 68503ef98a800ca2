import { InvalidArgumentError, Option } from 'commander';
import type { Command } from 'commander';
import { UsageError } from '../../runtime/errors.ts';
import { isTyped } from '../options.ts';

export function configOption(): Option {
  return new Option('--config <file>', 'a YAML or JSON file that describes the clusters');
}

/** The flags that were typed, which win over a file. Those in `refused` describe one cluster, so have no place beside it. */
export function givenFlags<Flags>(command: Command, refused: Option[]): Partial<Flags> {
  const stray = refused.find((option) => isTyped(command, option.attributeName()));
  if (stray)
    throw new UsageError(
      `--${stray.name()} describes one cluster, so with --config it belongs in the file.`,
    );
  return Object.fromEntries(
    Object.entries(command.opts()).filter(([name]) => isTyped(command, name)),
  ) as Partial<Flags>;
}

/** What commander makes of `text`, or the rule that it breaks. */
export function parseFlag(option: Option, text: string): { value: unknown } | { rule: string } {
  try {
    return { value: option.parseArg ? option.parseArg<unknown>(text, option.defaultValue) : text };
  } catch (error) {
    if (!(error instanceof InvalidArgumentError)) throw error;
    return { rule: error.message.replace(/^It |\.$/g, '') };
  }
}
