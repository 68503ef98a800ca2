import type { Alert } from '../contract/alert.ts';
import type {
  FieldError,
  isProblem,
  Problem,
  ProblemCode,
  ProblemError,
} from '../contract/api/problem.ts';
import type { Page } from '../contract/api/route.ts';
import type { Touch } from '../contract/api/watch.ts';
import type { ClusterSettings } from '../contract/cluster.ts';
import type { Change, Kind } from '../contract/event.ts';
import type { IndexView } from '../contract/indexes/status.ts';
import type { Position, Vitals, WatchHealth } from '../contract/replica.ts';
import type { RouteInput, RouteName, RouteOutput } from '../contract/routes.ts';
import type { GraphSchema, SchemaPatch } from '../contract/schema/schema.ts';
import type { GraphSpec } from '../contract/schema/spec.ts';
import type { GraphState, GraphStatus } from '../contract/state/status.ts';
import type { ClusterView, GatewayView, GraphView, ReplicaView } from '../contract/state/views.ts';
import type { Api, ApiOptions, CallOptions, createApi } from './api.ts';
import type { Socket, Watch, WatchOptions } from './watch.ts';

// What `graphwarden/client` exports. Other programs depend on each of these names.
export { createApi } from './api.ts';
export type { Api, ApiOptions, CallOptions } from './api.ts';
export { Watch } from './watch.ts';
export type { Socket, WatchOptions } from './watch.ts';
export { isProblem, ProblemError } from '../contract/api/problem.ts';
export type { FieldError, Problem, ProblemCode } from '../contract/api/problem.ts';
export type { Alert } from '../contract/alert.ts';
export type { ClusterSettings } from '../contract/cluster.ts';
export type { Change, Event, Kind } from '../contract/event.ts';
export type { IndexView } from '../contract/indexes/status.ts';
export type { Position, Vitals, WatchHealth } from '../contract/replica.ts';
export type { Page } from '../contract/api/route.ts';
export type { RouteInput, RouteName, RouteOutput } from '../contract/routes.ts';
export type { GraphSchema, SchemaPatch } from '../contract/schema/schema.ts';
export type { GraphSpec } from '../contract/schema/spec.ts';
export type { GraphState, GraphStatus } from '../contract/state/status.ts';
export type { ClusterView, GatewayView, GraphView, ReplicaView } from '../contract/state/views.ts';
export type { Touch } from '../contract/api/watch.ts';
