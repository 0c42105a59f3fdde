import type { Advice } from '../advisor/advise';
import type { Habits } from '../advisor/rule';
import type { ThreadId } from '../model/events';
import type { Session } from '../model/session';
import type { Thread } from '../model/thread';
import type { Pricer } from '../usage/prices';
import type { Story } from '../usage/story';

/** All that is known of one session. It stays in the engine's thread: only what is drawn from it leaves. */
export interface Dossier {
  session: Session;
  /** "history" when the transcript is gone, and only its requests are known. */
  source: 'transcript' | 'history';
  threads: ReadonlyMap<ThreadId, Thread>;
  /** A story is as large as its session and is told anew at each change, so it is kept only once it is asked for. */
  story: () => Story;
  /** The tokens of the largest request in its own conversation. */
  largestPrompt: number;
  advice: Advice;
  price: Pricer;
  habits: Habits;
}
