import type { Admin, ServerSettings } from '../engines/engine.ts';

/** The stock engines' Admin roles, each loaded only when it is used. */
export const stockAdmins = {
  hugegraph: async () => (await import('../engines/hugegraph/admin.ts')).hugegraphAdmin,
  janusgraph: async () => (await import('../engines/janusgraph/admin.ts')).janusgraphAdmin,
} satisfies Record<string, () => Promise<(settings: ServerSettings) => Admin>>;

export type StockEngine = keyof typeof stockAdmins;

export const STOCK_ENGINES = Object.keys(stockAdmins) as StockEngine[];

export const BUILT_IN = 'builtin';
