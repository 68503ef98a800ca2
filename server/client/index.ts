// What `graphwarden/client` exports. Other programs depend on each of these names.
export { createApi } from './api.ts';
export type { Api, ApiOptions, CallOptions } from './api.ts';
export { Watch } from './watch.ts';
export type { Socket, WatchOptions } from './watch.ts';
export { isProblem, ProblemError } from '../contract/problem.ts';
export type { FieldError, Problem, ProblemCode } from '../contract/problem.ts';
export type { Alert } from '../contract/alert.ts';
export type { ClusterSettings } from '../contract/cluster.ts';
export type { Change, Event, Kind } from '../contract/event.ts';
export type { IndexView } from '../contract/index-status.ts';
export type { Position, Vitals, WatchHealth } from '../contract/replica.ts';
export type { Page } from '../contract/route.ts';
export type { RouteInput, RouteName, RouteOutput } from '../contract/routes.ts';
export type { GraphSchema, SchemaPatch } from '../contract/schema.ts';
export type { GraphSpec } from '../contract/spec.ts';
export type { GraphState, GraphStatus } from '../contract/status.ts';
export type { ClusterView, GatewayView, GraphView, ReplicaView } from '../contract/views.ts';
export type { Touch } from '../contract/watch.ts';
