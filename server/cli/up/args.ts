import type { Option } from 'commander';
import { formatDuration } from '../../contract/duration.ts';
import type { Args } from './plan.ts';

/** `flag` before each of the values that are set. */
export function flagged(flag: string, ...values: (string | number | undefined)[]): Args {
  return values.flatMap((value) => (value === undefined ? [] : [flag, value]));
}

export function takesDuration(option: Option): boolean {
  return option.flags.endsWith('<duration>');
}

/** The command line that gives `options` the values that they have in `flags`. */
export function argsOf(options: Option[], flags: object): Args {
  return options.flatMap((option) => {
    const value = (flags as Record<string, string | number | undefined>)[option.attributeName()];
    const lasts = typeof value === 'number' && takesDuration(option);
    return flagged(`--${option.name()}`, lasts ? formatDuration(value) : value);
  });
}
