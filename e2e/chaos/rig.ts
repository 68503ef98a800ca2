import { startProxy } from '../support/proxy.ts';
import { freePort } from '../support/scratch.ts';
import { linkTarget } from './nemesis.ts';
import type { Target } from './nemesis.ts';

/** What a campaign can harm, and what it must stop at its end. */
export function createRig() {
  const targets: Target[] = [];
  const cleanUps: (() => unknown)[] = [];
  const onStop = (cleanUp: () => unknown) => void cleanUps.push(cleanUp);
  return {
    targets,
    onStop,

    /** An address for `url` whose connections can be broken. */
    async link(name: string, url: string) {
      const proxy = await startProxy(url, await freePort());
      targets.push(linkTarget(name, proxy));
      onStop(() => proxy.stop());
      return proxy.url;
    },

    async stop() {
      for (const cleanUp of cleanUps.toReversed()) await cleanUp();
    },
  };
}

export type Rig = ReturnType<typeof createRig>;
