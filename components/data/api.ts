import { createApi } from '../../server/client/api.ts';

/** The coordinator that served this page. Pages are also rendered once at build time, with no origin. */
export const origin = typeof location === 'undefined' ? '' : location.origin;

export const api = createApi({ urls: [origin], actor: 'dashboard' });
