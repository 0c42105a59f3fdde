import type { Finding } from '../model/session';
import { byUrgency, RULES } from './advise';
import { sumBy } from './rule';

export interface SessionFinding extends Finding {
  sessionId: string;
  agent: string;
  sessionTitle: string | null;
}

/** One rule's findings in many sessions. Its evidence and prompt are those of the most urgent. */
export interface FindingKind extends Finding {
  sessions: SessionFinding[];
}

export function roundUp(findings: readonly SessionFinding[]): FindingKind[] {
  const kinds = Object.entries(RULES).flatMap(([rule, [, , title]]): FindingKind[] => {
    const sessions = findings.filter((finding) => finding.rule === rule).sort(byUrgency);
    if (!sessions[0]) return [];
    const { severity, evidence, prompt, at, estimated } = sessions[0];
    const avoidableUsd = sumBy(sessions, (finding) => finding.avoidableUsd ?? 0) || null;
    const count = sumBy(sessions, (finding) => finding.count);
    return [{ rule, severity, title, evidence, avoidableUsd, estimated, prompt, count, at, sessions }];
  });
  return kinds.sort(byUrgency);
}
