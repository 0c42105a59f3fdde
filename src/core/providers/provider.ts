import type { Agent } from '../../api';
import type { Habits } from '../advisor/rule';
import type { Decoded, LimitWindow, ThreadId } from '../model/events';
import type { JsonObject } from '../model/json';
import type { Narrator } from '../model/passage';
import type { Presence } from '../model/presence';
import type { Context } from '../model/session';
import type { Signal, StatusReport } from '../model/signals';
import type { Problem } from '../model/snapshot';
import type { Thread } from '../model/thread';
import type { PriceList } from '../usage/prices';
import type { Request } from '../usage/request';
import type { Keeper, KeptSession } from './keeper';

export type Environment = Readonly<Record<string, string | undefined>>;

/** A file that belongs to one session. */
export interface SessionFile {
  /** `lines` is append-only JSON Lines; `document` is one JSON object, replaced whole. */
  format: 'lines' | 'document';
  /** Null when only the file's first line says: see `Provider.ownerOf`. */
  sessionId: string | null;
  thread: ThreadId;
  /** The provider's own name for the kind of file. */
  role: string;
  /** True in the agent's archive. An archived session has no card, and keeps its spend. */
  archived?: boolean;
}

/** Whose file it is. `sessionId` may name another sub-agent, whose session it then shares. */
export interface Owner {
  sessionId: string;
  thread: ThreadId;
}

/** What a path under an agent's root is. */
export type Placement =
  /** A folder with many sessions, or more such folders. Always listed. */
  | { kind: 'shelf' }
  /** A folder whose changes are news for `Source.refresh`. */
  | { kind: 'registry' }
  /** A folder of one session. Listed only when that session is wanted. */
  | { kind: 'session-folder'; sessionId: string }
  | ({ kind: 'file' } & SessionFile);

/** Turns one file's lines, in order, into events. It may remember earlier lines, and it never throws. */
export type Decoder = (line: JsonObject) => Decoded;

export interface UsageSink {
  request(request: Request): void;
  /** True until `located` has been told the folder of the first line that names one. */
  readonly wantsLocation: boolean;
  located(cwd: string): void;
  titled(by: 'user' | 'agent', title: string | null): void;
}

/** Finds the same requests as a `Decoder` and little else, as fast as it can. It reads one file at a time. */
export interface UsageReader {
  /** Turns to a file. Returns whether it can be read on from a checkpoint, without its earlier lines. */
  begin(file: SessionFile & { sessionId: string }, memo?: unknown): boolean;
  /** What it would need of the lines so far to read on from here, as plain data. `begin` gets it back. */
  memo?(): unknown;
  /** Returns false for a line that it finds not to be a JSON object. */
  read(bytes: Buffer, start: number, end: number): boolean;
}

/** What one root knows beyond its transcripts. */
export interface Source {
  /** Reads the registry again: one entry of it, or all of it and the agent's settings. */
  refresh(entry?: string): void;
  /** The processes that are alive now. Called every second, since a kill leaves no file event. */
  presences(): Presence[];
  /** Whether a session would be among `presences` if it were open. */
  announces(sessionId: string, version: string | null): boolean;
  /** `window` is the user's own choice of one for this model. */
  contextOf(
    thread: Thread,
    cwd: string | null,
    window: number | undefined,
    report: StatusReport | null,
  ): Context | null;
  /** A title that is kept apart from the transcript. `promptedAt` is the first prompt's time, or 0 if unknown. */
  titleOf?(sessionId: string, promptedAt: number): { by: 'user' | 'agent'; title: string } | null;
  /** Asks the agent itself about these sessions, which are in mid-turn, for `presences`. Null if it asks nothing. */
  consult?(sessionIds: readonly string[]): Promise<void> | null;
  /** After how many days the agent deletes a transcript; null if never. */
  retentionDays(): number | null;
  problems(): Problem[];
  /** What could not be read, and may hide an open session. No session is changed while there is any. */
  doubts?(): Problem[];
}

/** What the wrapper or a hook saved: `event` is the hook's, or null for the status line. */
export interface SavedPayload {
  event: string | null;
  payload: JsonObject;
  pid: number | null;
  at: number;
}

/** What a window needs of a built-in agent: how to find, start and keep its sessions. */
export interface Profile extends Agent<KeptSession> {
  keeper?: Keeper;
  /** Where the agent keeps its files, under the home folder, unless `rootVariable` lists other folders. */
  homeFolder: string;
  rootVariable: string;
  /** The editor setting in which the agent's own extension keeps environment variables, if it has one. */
  environmentSetting?: string;
  /** Reads the text of the agent's own screen of limits. Throws, naming the cause, for any other text. */
  readLimitsScreen?(text: string, now: number): LimitWindow[];
}

/** A built-in agent. In place of reporting its sessions, it tells the engine how to read them from its files. */
export interface Provider extends Profile {
  prices: PriceList;
  habits: Habits;
  /** `path` is relative to the root, split at its separators. Null for what Lookout must not open. */
  place(path: readonly string[], isFolder: boolean): Placement | null;
  /** For a file that `place` gave no session. Null if the line does not say. */
  ownerOf(firstLine: Buffer, file: SessionFile): Owner | null;
  createDecoder(file: SessionFile & { sessionId: string }): Decoder;
  createUsageReader(sink: UsageSink): UsageReader;
  /** Null for a file that holds no conversation. */
  narratorOf(file: SessionFile): Narrator | null;
  /** `onChange` hears of a session whose `Source.titleOf` has changed. */
  open(root: string, env: Environment, onChange?: (sessionId: string) => void): Source;
  /** Null for a payload that is not the agent's, or says nothing of use. `root` is the folder that it came from. */
  decodePayload?(saved: SavedPayload): { root: string; sessionId: string; signal: Signal } | null;
  /** Whether the sub-agent with this transcript went on in another session after its last line there. */
  wasHandedOn?(transcript: string, lastAt: number): boolean;
  /** True if its transcripts name only the branch that a session began on. */
  logsBranchOnce?: boolean;
  /** True if every reply in its transcripts states the limits, so that the latest transcript is always worth reading. */
  logsLimits?: boolean;
  /** True if it keeps a transcript open. macOS then reports no write to it, and Windows only some. */
  holdsFilesOpen?: boolean;
  /** The lengths, in minutes, of the limits that every plan has. */
  limitWindows?: readonly number[];
  /** Fills an empty root, and Lookout's `home`, with invented sessions held open by `pid`. Returns the way to stop. */
  playDemo?(root: string, pid: number, home: string): Promise<() => void>;
}
