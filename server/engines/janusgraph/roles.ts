import type { RoleLoaders } from '../roles.ts';

export const roles: RoleLoaders = {
  protocol: async () => (await import('./protocol.ts')).janusgraphProtocol,
  console: async () => (await import('./console.ts')).askJanusGraph,
  admin: async () => (await import('./admin.ts')).janusgraphAdmin,
  indexes: async () => (await import('./indexes/readers.ts')).indexReaders,
  remedies: async () => ({
    handlers: (await import('./instances/handlers.ts')).instanceHandlers,
    apply: (await import('./instances/rules.ts')).closeProvenDead,
  }),
  commands: async () => [(await import('./instances/command.ts')).instanceCommand],
};
