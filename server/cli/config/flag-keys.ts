import { resolve } from 'node:path';
import type { Command, Option } from 'commander';
import { z } from 'zod';
import { takesDuration } from '../up/args.ts';
import { parseFlag } from './option.ts';

// Most keys of the file are a part's flags in camel case. They take their rules and their words from the
// flags, so that the two cannot drift apart.

export type Section = Record<string, unknown>;

/** `names` are in camel case. */
export function optionsNamed(from: Command | Option[], ...names: string[]): Option[] {
  const options = Array.isArray(from) ? from : from.options;
  return names.map((name) => {
    const option = options.find((one) => one.attributeName() === name);
    if (!option) throw new Error(`There is no flag for the key ${name}.`);
    return option;
  });
}

function checkedAs<T extends z.ZodString | z.ZodNumber>(option: Option, base: T): T {
  return base.check((context: z.core.ParsePayload<string | number>) => {
    const parsed = parseFlag(option, String(context.value));
    if ('rule' in parsed)
      context.issues.push({ code: 'custom', message: parsed.rule, input: context.value });
  }) as T;
}

/** One value of the flag, as it is written. */
export function flagText(option: Option): z.ZodString {
  return checkedAs(option, z.string().min(1, { abort: true }));
}

function keyOf(option: Option): z.ZodType {
  const sentence = `${option.description.replace(/^./, (first) => first.toUpperCase())}.`;
  const meta = {
    description: sentence,
    default: takesDuration(option)
      ? option.defaultValueDescription
      : (option.defaultValue as unknown),
  };
  const counts = typeof option.defaultValue === 'number' && !takesDuration(option);
  return (counts ? checkedAs(option, z.int()) : flagText(option)).meta(meta).optional();
}

export function keysOf(options: Option[]): Record<string, z.ZodType> {
  return Object.fromEntries(options.map((option) => [option.attributeName(), keyOf(option)]));
}

/** What commander would give for the keys that `section` sets. Paths start from `folder`. */
export function flagsOf(options: Option[], section: Section = {}, folder = '.'): Section {
  return Object.fromEntries(
    options.flatMap((option) => {
      const written = section[option.attributeName()] as string | number | undefined;
      if (written === undefined) return [];
      const text = String(written);
      const parsed = parseFlag(option, /<file>/.test(option.flags) ? resolve(folder, text) : text);
      return 'value' in parsed ? [[option.attributeName(), parsed.value]] : [];
    }),
  );
}
