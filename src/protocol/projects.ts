// What the Projects view, the launcher and the sessions list ask of the engine. Types only. A page cannot ask these.

/** A session on one line, for a tree or a list. Any provider's sessions fit it, with or without a transcript. */
export interface Row {
  key: string;
  agent: string;
  title: string;
  cwd: string | null;
  project: string | null;
  state: 'working' | 'needs-input' | 'error' | 'idle' | 'closed';
  /** The state in words. */
  status: string;
  lastActiveAt: number | null;
  /** Null until the transcript has been read. */
  context: { label: string; level: 'normal' | 'warning' | 'critical' } | null;
  cost: string;
  archived: boolean;
}

/** All that it takes to tell which sessions are a folder's. */
export interface Bounds {
  /** The real path. */
  path: string;
  project: string;
  /** The worktrees that have their sessions to themselves. */
  apart: string[];
}

export interface FolderRow extends Bounds {
  missing: boolean;
  isFavourite: boolean;
  /** Whether the user's setting names it. */
  isAdded: boolean;
  branch: string | null;
  /** Only a repository's root has any. */
  worktrees: FolderRow[];
}

export interface FoldersQuestion {
  type: 'folders';
  favourites: string[];
  workspace: string[];
  added: string[];
  /** The editor's own, the latest first. */
  recent: string[];
  /** How many of the other folders are wanted. */
  most: number;
}

export interface Folders {
  type: 'folders';
  favourites: FolderRow[];
  workspace: FolderRow[];
  others: FolderRow[];
  /** How many others are left out. */
  more: number;
  /** False until the history is in, which knows the folders of past sessions. */
  isComplete: boolean;
}

/** Closed sessions, the latest first. The host has the open ones already. */
export interface PastQuestion {
  type: 'past';
  folder: Bounds | null;
  /** Null for both kinds. */
  archived: boolean | null;
  search: string;
  most: number;
}

export interface Past {
  type: 'past';
  /** `root` is the agent's folder that has the transcript. */
  rows: (Row & { root: string | null })[];
  /** How many are left out. */
  more: number;
  /** How many of the folder's are archived. */
  archived: number;
}

export type ProjectsQuestion = FoldersQuestion | PastQuestion;

export type ProjectsAnswer = Folders | Past;
