import type { RoleLoaders } from '../roles.ts';

export const roles: RoleLoaders = {
  protocol: async () => (await import('./protocol.ts')).janusgraphProtocol,
  console: async () => (await import('./console.ts')).askJanusGraph,
  admin: async () => (await import('./admin.ts')).janusgraphAdmin,
  indexes: async () => (await import('./indexes/readers.ts')).indexReaders,
};
