/** What a gateway and a built-in server add to their answers. */

/** The replica that gave an answer. In a request, the only one that may. */
export const REPLICA_HEADER = 'x-graphwarden-replica';

/** The uid of the graph that answered, since a name may be taken again. */
export const UID_HEADER = 'x-graphwarden-uid';

/** For a write that queued index work: the token that a search can wait for. */
export const WRITE_TOKEN_HEADER = 'x-graphwarden-write-token';

/** Why a `direct` write is not yet searchable. */
export const NOTICE_HEADER = 'x-graphwarden-notice';
