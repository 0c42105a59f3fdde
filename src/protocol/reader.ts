// The protocol's part for search and the conversation view. Types only. Times are epoch milliseconds.
import type { Passage } from '../api';

export type PassageKind = Passage['kind'];

/** One piece of a conversation, ready to show. */
export interface Item {
  kind: PassageKind;
  /** Where its line starts in the transcript, and which of that line's items it is. */
  offset: number;
  index: number;
  /** The same for a line that the agent wrote twice. */
  id: string;
  at: number | null;
  /** Markdown for a reply, a thought or a compaction. */
  text: string;
  /** A call's tool and what it is about, or how a compaction came about. */
  label: string;
  target: string;
  /** Joins a result to its call. */
  callId: string | null;
  failed: boolean;
  /** Lines that start with "+", "-", "@" or a space. */
  diff: string;
  /** The sub-agent that a call started. */
  agentId: string | null;
  /** Data addresses, which are empty until the item is asked for whole. */
  images: string[];
  isClipped: boolean;
}

/** A session's own conversation, or that of one of its sub-agents. */
export interface ThreadAddress {
  id: string;
  agentId: string | null;
}

/** `before` with no offset is the end. */
export type Stretch = { side: 'before'; offset: number | null } | { side: 'after' | 'around'; offset: number };

export interface Slice {
  items: Item[];
  /** The offsets to go on from. */
  start: number;
  end: number;
  hasLater: boolean;
}

export interface ConversationHead {
  title: string;
  /** Its agent, project and whether it is archived. */
  about: string;
  /** What an open session is doing. */
  state: { look: string; status: string; line: string } | null;
  subagents: { id: string; callId: string | null; name: string }[];
}

/** Days are YYYY-MM-DD, in local time. */
export interface SearchFilter {
  project: string | null;
  agent: string | null;
  since: string | null;
  until: string | null;
}

export interface Match extends ThreadAddress, Pick<Item, 'offset' | 'index'> {
  at: number;
  role: 'user' | 'assistant' | 'tool';
  title: string;
  project: string | null;
  archived: boolean;
  excerpt: [before: string, found: string, after: string];
}

export interface SearchResults {
  matches: Match[];
  /** From 0 to 1. */
  progress: number;
  hasMore: boolean;
  problems: string[];
  projects: { value: string; label: string }[];
  agents: { value: string; label: string }[];
}

/** How far an export has come, and when the turn that it is in began. */
export interface ExportCursor {
  offset: number;
  turnAt: number | null;
}

export type ReaderQuestion =
  | { type: 'search'; text: string; filter: SearchFilter; limit: number }
  /** `turns` are the times of the prompts on the page. */
  | ({ type: 'conversation'; stretch: Stretch | null; turns: number[] } & ThreadAddress)
  | ({ type: 'item' } & ThreadAddress & Pick<Item, 'offset' | 'index'>)
  | ({ type: 'markdown'; cursor: ExportCursor } & ThreadAddress);

export type ReaderAnswer =
  | { type: 'search'; results: SearchResults }
  /** `spends` has each turn's tokens and cost, by its time. `isAfresh` if earlier slices no longer hold. */
  | {
      type: 'conversation';
      head: ConversationHead;
      slice: Slice | null;
      isAfresh: boolean;
      spends: Record<number, string>;
    }
  | { type: 'item'; item: Item }
  | { type: 'markdown'; name: string; text: string; next: ExportCursor | null }
  | { type: 'unreadable'; why: string };

export type ReaderPlace =
  | { view: 'search'; text: string; filter: SearchFilter }
  | ({ view: 'conversation'; found: (Pick<Item, 'offset' | 'index'> & { text: string }) | null } & ThreadAddress);

export type ReaderMessage =
  | { type: 'go'; place: ReaderPlace }
  /** The message was taken, so the box can be emptied. */
  | { type: 'sent' }
  /** Whether Lookout can type into the session, and what waits to be typed. */
  | { type: 'steering'; takesText: boolean; held: string | null; canResume: boolean };

export type ReaderIntent =
  | { type: 'open-reader'; place: ReaderPlace }
  | { type: 'export-markdown'; thread: ThreadAddress }
  /** For the session of the conversation on the page. */
  | { type: 'send-message'; text: string }
  | { type: 'cancel-held' }
  | { type: 'resume' };
