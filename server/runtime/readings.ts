import { Counter, Gauge } from 'prom-client';
import type { Registry } from 'prom-client';

type Register = (name: string, help: string, read: () => number | boolean) => void;

/** Registers metrics without labels, whose values are read at each scrape. */
export function readings(
  registry: Registry,
  prefix: string,
): { gauge: Register; counter: Register } {
  const register =
    (Metric: typeof Gauge | typeof Counter): Register =>
    (name, help, read) => {
      const collect = (): void => {
        metric.reset();
        metric.inc(Number(read()));
      };
      const metric = new Metric({ name: prefix + name, help, registers: [registry], collect });
    };
  return { gauge: register(Gauge), counter: register(Counter) };
}
