import type { FastifyInstance } from 'fastify';
import { API_ROOT } from '../../contract/api/route.ts';
import { RUNBOOK_PATH } from '../alerts/runbook.ts';

/** What anyone may read, besides `/healthz` and `/readyz`: files that are the same in every installation. */
export const PUBLIC_ROUTES = [`${API_ROOT}/openapi.json`, RUNBOOK_PATH, '/*'];

/** The `config` of a route that checks its caller. */
export const GUARDED = { guarded: true };

/** Makes it an error to add a route that neither checks its caller nor is listed as public. */
export function forbidUnguardedRoutes(app: FastifyInstance): void {
  app.addHook('onRoute', ({ method, url, config }) => {
    const reads = [method].flat().every((one) => one === 'GET' || one === 'HEAD');
    if ((config && 'guarded' in config) || (reads && PUBLIC_ROUTES.includes(url))) return;
    throw new Error(`${String(method)} ${url} checks no token. Describe it in contract/routes/.`);
  });
}
