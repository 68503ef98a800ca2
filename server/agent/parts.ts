import type { Api } from '../client/api.ts';
import type { Mirror } from '../client/mirror.ts';
import type { Admin } from '../engines/engine.ts';
import type { Log } from '../runtime/log.ts';
import type { Session } from './session.ts';

/** What each of an agent's tasks works with. */
export interface Parts {
  /** Calls the coordinator. */
  api: Api;
  /** Calls the graph server. */
  admin: Admin;
  /** The coordinator's state, as the watch has last shown it. */
  mirror: Mirror;
  session: Session;
  log: Log;
}
