import type { RoleLoaders } from '../roles.ts';

export const roles: RoleLoaders = {
  protocol: async () => (await import('./protocol.ts')).hugegraphProtocol,
  admin: async () => (await import('./admin.ts')).hugegraphAdmin,
};
