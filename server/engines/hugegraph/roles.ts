import type { RoleLoaders } from '../roles.ts';

export const roles: RoleLoaders = {
  protocol: async () => (await import('./protocol.ts')).hugegraphProtocol,
  console: async () => (await import('./console.ts')).askHugeGraph,
  admin: async () => (await import('./admin.ts')).hugegraphAdmin,
};
