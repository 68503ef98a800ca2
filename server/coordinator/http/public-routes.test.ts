import Fastify from 'fastify';
import { expect, test } from 'vitest';
import { forbidUnguardedRoutes, GUARDED, PUBLIC_ROUTES } from './public-routes.ts';

test('a server cannot have a route that is neither in the table nor named as public', () => {
  const app = Fastify();
  forbidUnguardedRoutes(app);
  const handler = () => 'ok';
  expect(() => app.get('/api/v1/debug', handler)).toThrow('checks no token');
  expect(() => app.post('/runbook', handler)).toThrow('checks no token');
  expect(() => app.get('/runbook', handler)).not.toThrow();
  expect(() => app.post('/api/v1/tokens', { config: GUARDED }, handler)).not.toThrow();
  expect(PUBLIC_ROUTES).toEqual(['/api/v1/openapi.json', '/runbook', '/*']);
});
