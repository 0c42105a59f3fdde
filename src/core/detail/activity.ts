import { MINUTE } from '../../format';
import type { LineChange, ThreadId, ToolKind } from '../model/events';
import type { Call } from '../model/journal';
import { isoTime } from '../model/session';
import type { Chapter } from '../usage/story';

const MOST_CALLS = 50;
const TIMELINE_BARS = 48;

export interface TouchedFile extends LineChange {
  path: string;
  reads: number;
  edits: number;
}

export interface Work {
  /** The latest, newest first. */
  calls: {
    at: string | null;
    agentId: ThreadId;
    tool: string;
    kind: ToolKind;
    target: string | null;
    outcome: Call['outcome'];
  }[];
  /** Edited ones first, and then the latest first. */
  files: TouchedFile[];
}

/** Requests in equal stretches of time. */
export interface Timeline {
  from: string;
  until: string;
  requests: number[];
}

export function activityOf(chapters: readonly Chapter[]): Work {
  const all = chapters.flatMap(({ thread, calls }) => calls.map((call) => ({ thread, call })));
  all.reverse().sort((a, b) => b.call.at - a.call.at);
  const files = new Map<string, TouchedFile>();
  for (const { call } of all) {
    if (call.path === null || call.outcome !== 'done') continue;
    const file = files.get(call.path) ?? { path: call.path, reads: 0, edits: 0, added: 0, removed: 0 };
    files.set(call.path, file);
    file[call.kind === 'edit' ? 'edits' : 'reads'] += 1;
    file.added += call.change?.added ?? 0;
    file.removed += call.change?.removed ?? 0;
  }
  return {
    calls: all.slice(0, MOST_CALLS).map(({ thread, call: { at, name, kind, target, outcome } }) => ({
      at: isoTime(at),
      agentId: thread,
      tool: name,
      kind,
      target,
      outcome,
    })),
    files: [...files.values()].sort((a, b) => Number(b.edits > 0) - Number(a.edits > 0)),
  };
}

export function editedFilesIn(chapters: readonly Chapter[]): Set<string> {
  const edits = chapters.flatMap(({ calls }) =>
    calls.filter(({ kind, outcome }) => kind === 'edit' && outcome === 'done'),
  );
  return new Set(edits.flatMap(({ path }) => path ?? []));
}

export function timelineOf(chapters: readonly Chapter[]): Timeline | null {
  const times = chapters.flatMap(({ requests }) => requests.map(({ request }) => request.at)).sort((a, b) => a - b);
  const [from, last] = [times[0], times.at(-1)];
  if (from === undefined || last === undefined) return null;
  const span = Math.max(last - from + 1, MINUTE);
  const requests = new Array<number>(TIMELINE_BARS).fill(0);
  for (const time of times) {
    const bar = Math.floor(((time - from) / span) * TIMELINE_BARS);
    requests[bar] = (requests[bar] ?? 0) + 1;
  }
  return { from: new Date(from).toISOString(), until: new Date(from + span).toISOString(), requests };
}
