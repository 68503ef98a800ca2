import type { RoleLoaders } from '../roles.ts';

/** Its Admin is not among them, as that runs inside each server. */
export const roles: RoleLoaders = {
  protocol: async () => (await import('./protocol.ts')).builtinProtocol,
  console: async () => (await import('../hugegraph/console.ts')).askHugeGraph,
  source: async () => (await import('./source.ts')).createBuiltinSource,
};
