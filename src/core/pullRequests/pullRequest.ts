import { asObjects, asText, type JsonObject } from '../model/json';
import { oneLine } from '../model/text';

export interface PullRequest {
  number: number;
  title: string | null;
  /** Always http or https. */
  url: string | null;
  state: 'open' | 'draft' | 'merged' | 'closed';
  checks: 'pass' | 'fail' | 'running' | null;
  review: 'approved' | 'changes-requested' | 'needed' | null;
}

export type PullRequestAnswer =
  | { kind: 'found'; pullRequest: PullRequest }
  | { kind: 'none' }
  /** Nothing is known about the branch. */
  | { kind: 'could-not-ask'; why: string };

export const FIELDS = ['number', 'title', 'url', 'state', 'isDraft', 'reviewDecision', 'statusCheckRollup'];

const STATES = new Map<unknown, PullRequest['state']>([
  ['OPEN', 'open'],
  ['MERGED', 'merged'],
  ['CLOSED', 'closed'],
]);
const REVIEWS = new Map<unknown, PullRequest['review']>([
  ['APPROVED', 'approved'],
  ['CHANGES_REQUESTED', 'changes-requested'],
  ['REVIEW_REQUIRED', 'needed'],
]);
const PASSED = new Set<unknown>(['SUCCESS', 'NEUTRAL', 'SKIPPED']);
const FAILED = new Set<unknown>(['FAILURE', 'ERROR', 'TIMED_OUT', 'CANCELLED', 'ACTION_REQUIRED', 'STARTUP_FAILURE']);
const REVIEW_WORDS = { approved: 'approved', 'changes-requested': 'changes requested', needed: 'review needed' };

/** Reads what `gh pr view --json` prints. Null if it is not that. */
export function decodePullRequest(value: JsonObject): PullRequest | null {
  const state = STATES.get(value.state);
  if (!state || typeof value.number !== 'number') return null;
  const url = asText(value.url);
  return {
    number: value.number,
    title: oneLine(asText(value.title)),
    url: url && /^https?:\/\//.test(url) ? url : null,
    state: state === 'open' && value.isDraft === true ? 'draft' : state,
    checks: verdictOf(asObjects(value.statusCheckRollup)),
    review: REVIEWS.get(value.reviewDecision) ?? null,
  };
}

/** Such as "#482 · checks pass · review needed". */
export function describePullRequest(answer: PullRequestAnswer): string {
  if (answer.kind === 'none') return 'No pull request';
  if (answer.kind === 'could-not-ask') return `Could not ask GitHub: ${answer.why}`;
  const { number, state, checks, review } = answer.pullRequest;
  if (state === 'merged' || state === 'closed') return `#${number} · ${state}`;
  const parts = [state === 'draft' && state, checks && `checks ${checks}`, review && REVIEW_WORDS[review]];
  return `#${number} · ${parts.filter(Boolean).join(' · ') || state}`;
}

/** A check that was run again is listed once for each run, and only the last counts. */
function verdictOf(checks: JsonObject[]): PullRequest['checks'] {
  // gh gives a run that is still queued the year 1.
  const startOf = ({ startedAt }: JsonObject) => (asText(startedAt) ?? '').replace(/^0001/, '9999');
  const latest = new Map(
    checks
      .toSorted((a, b) => startOf(a).localeCompare(startOf(b)))
      .map((check) => [JSON.stringify([check.workflowName, check.name, check.context]), check]),
  );
  const results = [...latest.values()].map((check) => check.conclusion ?? check.state);
  if (results.length === 0) return null;
  if (results.some((result) => FAILED.has(result))) return 'fail';
  return results.every((result) => PASSED.has(result)) ? 'pass' : 'running';
}
