import { InvalidArgumentError, Option } from 'commander';
import type { Command } from 'commander';
import { z } from 'zod';
import { duration, parseDuration } from '../contract/duration.ts';
import { clusterName, memberId, serverUrl } from '../contract/names.ts';
import { UsageError } from '../runtime/errors.ts';

export const DEFAULT_PORT = 7400;
const DEFAULT_CLUSTER = 'local';
export const DEFAULT_DATA_DIR = '.graphwarden';

/** Whether a flag, named in camel case, is on the command line, and not a default or a variable. */
export function isTyped(command: Command, name: string): boolean {
  return command.getOptionValueSource(name) === 'cli';
}

export function withOptions(command: Command, options: Option[]): Command {
  for (const option of options) command.addOption(option);
  return command;
}

/** Makes commander check a flag with the schema that the API would. */
export function checkedBy<T>(schema: z.ZodType<T>): (value: string) => T {
  return (value) => {
    const { success, data, error } = schema.safeParse(value);
    if (!success)
      throw new InvalidArgumentError(`It ${error.issues[0]?.message ?? 'is not valid'}.`);
    return data;
  };
}

/** For a flag that may be repeated or hold a list with commas. The first use replaces the default. */
export function listOption<T>(
  flags: string,
  description: string,
  item: z.ZodType<T>,
  fallback: T[] = [],
): Option {
  return new Option(flags, description)
    .argParser((value: string, earlier: T[]) => [
      ...(earlier === fallback ? [] : earlier),
      ...value.split(',').map((one) => checkedBy(item)(one.trim())),
    ])
    .default(fallback, fallback.join(',') || 'none');
}

export function wholeNumber(min: number, max: number): z.ZodType<number> {
  const rule = `must be a whole number from ${min} to ${max}`;
  return z
    .string()
    .regex(/^\d+$/, rule)
    .transform(Number)
    .refine((value) => value >= min && value <= max, rule);
}

export const address = serverUrl.transform((url) => url.replace(/\/$/, ''));

export function portOption(flags: string, description: string, fallback: number): Option {
  return new Option(flags, `${description}; 0 takes a free one`)
    .argParser(checkedBy(wholeNumber(0, 65_535)))
    .default(fallback);
}

export function countOption(
  flags: string,
  description: string,
  fallback: number,
  max: number,
): Option {
  return new Option(flags, description).argParser(checkedBy(wholeNumber(1, max))).default(fallback);
}

/** Gives milliseconds. */
export function durationOption(
  flags: string,
  description: string,
  fallback: string,
  min = '1ms',
  max = '365d',
): Option {
  const schema = duration(parseDuration(max))
    .transform(parseDuration)
    .refine((ms) => ms >= parseDuration(min), `must be at least ${min}`);
  return new Option(flags, description)
    .argParser(checkedBy(schema))
    .default(parseDuration(fallback), fallback);
}

/** Gives the duration as it was typed, for a command to send on or to repeat in its messages. */
export function timeoutOption(description: string, fallback: string, maxMs: number): Option {
  return new Option('--timeout <duration>', description)
    .argParser(checkedBy(duration(maxMs)))
    .default(fallback);
}

/** Gives `coordinator: string[]`. */
export function coordinatorOption(): Option {
  return listOption(
    '--coordinator <url>',
    "a coordinator's address; repeat it for several",
    address,
    [`http://127.0.0.1:${DEFAULT_PORT}`],
  ).env('GRAPHWARDEN_URL');
}

export function clusterOption(): Option {
  return new Option('--cluster <name>', 'the cluster')
    .argParser(checkedBy(clusterName))
    .default(DEFAULT_CLUSTER)
    .env('GRAPHWARDEN_CLUSTER');
}

/** For a list that covers every cluster unless one is named. `GRAPHWARDEN_CLUSTER` hides nothing from it. */
export function clusterFilterOption(): Option {
  return new Option('--cluster <name>', 'only this cluster').argParser(checkedBy(clusterName));
}

export function idOption(description: string): Option {
  return new Option('--id <id>', description).argParser(checkedBy(memberId));
}

/** Gives `allowHost: string[]`. */
export function allowHostOption(): Option {
  const host = z
    .string()
    .toLowerCase()
    .regex(/^[\w.-]+$/, 'must be a host name, without a port');
  return listOption(
    '--allow-host <name>',
    'a Host that requests may use, besides IP addresses',
    host,
  );
}

export function dataDirOption(): Option {
  return new Option('--data-dir <folder>', 'where state is kept')
    .default(DEFAULT_DATA_DIR)
    .env('GRAPHWARDEN_DATA_DIR');
}

/** It is not a flag, as it may hold a password and other users can read command lines. */
export function databaseUrl(): string {
  const url = process.env.DATABASE_URL ?? '';
  if (/^postgres(ql)?:\/\//.test(url)) return url;
  throw new UsageError(
    'Set DATABASE_URL to a PostgreSQL address, as in postgresql://user@host/database.',
  );
}
