import type { z } from 'zod';
import { merged } from '../engines/list.ts';
import { accessRoutes } from './routes/access.ts';
import { agentRoutes } from './routes/agents.ts';
import { clusterRoutes } from './routes/clusters.ts';
import { detachmentRoutes } from './routes/detachment.ts';
import { gatewayRoutes } from './routes/gateways.ts';
import { graphRoutes } from './routes/graphs.ts';
import { historyRoutes } from './routes/history.ts';
import { indexRoutes } from './routes/indexes.ts';
import { operationRoutes } from './routes/operations.ts';
import { queryRoutes } from './routes/queries.ts';
import { rolloutRoutes } from './routes/rollouts.ts';
import { schemaRoutes } from './routes/schemas.ts';
import { trialRoutes } from './routes/trial.ts';

export const ENGINE_ROUTES = merged('routes');

export const routes = {
  ...graphRoutes,
  ...schemaRoutes,
  ...operationRoutes,
  ...indexRoutes,
  ...trialRoutes,
  ...queryRoutes,
  ...clusterRoutes,
  ...ENGINE_ROUTES,
  ...rolloutRoutes,
  ...detachmentRoutes,
  ...historyRoutes,
  ...accessRoutes,
  ...agentRoutes,
  ...gatewayRoutes,
};

type Routes = typeof routes;
export type RouteName = keyof Routes;

type Part = 'params' | 'query' | 'headers' | 'body';
type PartsOf<N extends RouteName> = Part & keyof Routes[N];

/** A request as its handler gets it: checked, with defaults filled in. */
export type RouteRequest<N extends RouteName> = { [P in PartsOf<N>]: z.output<Routes[N][P]> };

/** A request as its caller gives it. */
export type RouteInput<N extends RouteName> = {
  [P in Extract<PartsOf<N>, 'params' | 'body'>]: z.input<Routes[N][P]>;
} & { [P in Extract<PartsOf<N>, 'query' | 'headers'>]?: z.input<Routes[N][P]> };

export type RouteOutput<N extends RouteName> = z.output<Routes[N]['response']>;
