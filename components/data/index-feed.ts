import { createContext, use } from 'react';
import type { IndexView } from '../../server/contract/indexes/status.ts';

/** What the watch has said of indexes. One that it leaves out of a reading has not changed. */
export interface IndexFeed {
  /** The time of the last reading. */
  at: string;
  byUid: ReadonlyMap<string, IndexView>;
}

export const EMPTY_FEED: IndexFeed = { at: '', byUid: new Map() };

export const IndexFeedContext = createContext(EMPTY_FEED);

export function feedWith(feed: IndexFeed, at: string, indexes: IndexView[]): IndexFeed {
  const heard = indexes.map((index) => [index.uid, index] as const);
  return { at, byUid: heard.length ? new Map([...feed.byUid, ...heard]) : feed.byUid };
}

/** Gives an index as it was read or as the watch has it, whichever is newer. */
export function useLatest(): (read: IndexView) => IndexView {
  const { byUid } = use(IndexFeedContext);
  return (read) => {
    const heard = byUid.get(read.uid);
    return heard && heard.at > read.at ? heard : read;
  };
}
