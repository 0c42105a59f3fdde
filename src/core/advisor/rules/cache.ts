import { compact, counted, duration, elapsed, percent } from '../../../format';
import { promptTokens, writtenTokens, type Billable, type Tokens } from '../../usage/request';
import { spendOfAll } from '../../usage/spend';
import type { Step } from '../../usage/story';
import { repeatedIn, reuseIn, type CacheMiss } from '../cacheMisses';
import { andOthers, callOf, maxBy, placeOf, sumBy, type Case, type Rule, type Verdict } from '../rule';
import { readInstead, type Revision } from '../whatIf';

const rewrittenIn = (misses: readonly CacheMiss[]) => sumBy(misses, ({ rewritten }) => rewritten);

/** What three rules have in common: the misses of one cause would have been reads. `word` describes the largest. */
function judgeMisses(
  subject: Case,
  misses: readonly CacheMiss[],
  word: (worst: CacheMiss, place: string) => Pick<Verdict, 'title' | 'evidence' | 'prompt'>,
): Verdict | null {
  const worst = maxBy(misses, ({ rewritten }) => rewritten);
  if (!worst) return null;
  const { chapter, step } = worst;
  const words = word(worst, placeOf(subject, chapter, step.turn, step.request.at));
  const revisions = misses.map(({ step, rewritten }): Revision => ({
    step,
    tokens: rewritten,
    change: (request) => readInstead(request, rewritten),
  }));
  return {
    ...words,
    evidence: words.evidence + andOthers(misses.length, rewrittenIn(misses)),
    at: step.request.at,
    count: misses.length,
    saving: subject.whatIf.revise(revisions, false),
  };
}

function largeMisses({ misses, thresholds }: Case, cause: CacheMiss['cause']): CacheMiss[] {
  return misses.filter((miss) => miss.cause === cause && miss.rewritten >= thresholds.cacheRewriteTokens);
}

/** The requests that could have been served from the cache: not a first one, and not one that a pause or a switch explains. */
function warmSteps({ story, misses }: Case): Step[] {
  const explained = new Set(misses.filter(({ cause }) => cause !== 'unknown').map(({ step }) => step));
  return story.chapters.flatMap(({ steps }) => steps.filter((step) => step.previous && !explained.has(step)));
}

export const cacheExpired: Rule = (subject) => {
  const misses = largeMisses(subject, 'pause');
  return judgeMisses(subject, misses, ({ step, previous, rewritten, lifetime }, place) => {
    const gap = step.request.at - previous.request.at;
    const pause = duration(gap) === duration(lifetime) ? elapsed(gap) : duration(gap);
    const slow = step.results.find(({ call }) => call.endedAt - call.at > gap / 2)?.call;
    const cause = slow ? `A wait of ${pause} for ${callOf(subject, slow)}` : `A pause of ${pause}`;
    const remedy = slow
      ? `Run anything that may take over ${duration(lifetime)} in the background, and ask for approvals and answers together, before a long stretch of work.`
      : `When you reach a point where you will wait for me, end with a hand-over note that a fresh session could start from, so that I can start one or run ${subject.habits.compactCommand} before a break of more than ${duration(lifetime)}.`;
    return {
      title: misses.length > 1 ? `Cache rebuilt after ${misses.length} breaks` : 'Cache rebuilt after a break',
      evidence: `${cause} outlived the ${duration(lifetime)} cache, so ${compact(rewritten)} tokens were written again ${place}.`,
      prompt: `${cause} let the prompt cache expire, and ${compact(rewritten)} tokens were paid for again. ${remedy}`,
    };
  });
};

export const cacheLostToModelSwitch: Rule = (subject) => {
  const { habits } = subject;
  return judgeMisses(subject, largeMisses(subject, 'model'), ({ step, previous, rewritten }, place) => {
    const change = `from ${habits.modelName(previous.request.model)} to ${habits.modelName(step.request.model)}`;
    return {
      title: 'Cache lost to a change of model',
      evidence: `Each model has its own cache, so changing ${change} wrote ${compact(rewritten)} tokens again ${place}. A change is nearly free while the conversation is short.`,
      prompt: `Changing ${change} wrote ${compact(rewritten)} tokens to the cache again. When a task suits another model, give it to a sub-agent on that model with a short brief, or tell me, so that I can run ${habits.compactCommand} before I change.`,
    };
  });
};

export const cacheChurn: Rule = (subject) => {
  const { thresholds, misses, habits } = subject;
  const churns = (tokens: Tokens) =>
    writtenTokens(tokens) >= Math.max(thresholds.cacheChurnTokens, tokens.cacheRead * thresholds.cacheChurnRatio);
  const unexplained = misses.filter(({ cause }) => cause === 'unknown');
  // In a long session, the reads between rewrites outweigh them, however dear they are.
  const large = unexplained.filter(({ step }) => churns(step.request));
  const warm = warmSteps(subject);
  const steps = churns(spendOfAll(warm).usage) ? warm : large.length > 1 ? large.map(({ step }) => step) : [];
  if (steps.length === 0) return null;
  const { usage } = spendOfAll(steps);
  const balance = `${counted(steps.length, 'follow-up request')} wrote ${compact(writtenTokens(usage))} tokens to the cache and read only ${compact(usage.cacheRead)} from it`;
  return judgeMisses(subject, unexplained, ({ rewritten }, place) => ({
    title: 'The cache keeps being rewritten',
    evidence: `${balance}. With no pause or change of model, ${compact(rewritten)} were written again ${place}.`,
    prompt: `In this session ${balance}, so something near the start of the prompt keeps changing. Look for MCP servers that reconnect or change their tools, hooks that add changing text, and edits to ${habits.memoryFile} or the settings. Tell me what you find, and change nothing yet.`,
  }));
};

/** With a working cache, what the last request sent is read, and only the rest is written. */
function cached(request: Billable, repeated: number): Billable {
  const read = Math.max(0, Math.min(request.input, repeated - request.cacheRead));
  return {
    ...request,
    input: 0,
    cacheRead: request.cacheRead + read,
    cacheWrite5m: request.cacheWrite5m + request.input - read,
  };
}

export const lowCacheReuse: Rule = (subject) => {
  const { thresholds, story, session, habits, whatIf } = subject;
  const warm = warmSteps(subject);
  const { share: reuse, repeated: sentAgain } = reuseIn(warm);
  if (promptTokens(session.usage) < thresholds.cacheReuseTokens || reuse * 100 >= thresholds.cacheReusePercent)
    return null;
  const steps = story.chapters.flatMap((chapter) => chapter.steps.map((step) => ({ chapter, step })));
  const worst = maxBy(steps, ({ step }) => repeatedIn(step) - step.request.cacheRead);
  if (!worst) return null;
  const revisions = steps.map(({ step }): Revision => {
    const { previous, request } = step;
    const repeated = previous && request.at - previous.request.at <= habits.cacheLifetime ? previous.contextTokens : 0;
    return { step, tokens: request.input, change: (before) => cached(before, repeated) };
  });
  const { request, turn } = worst.step;
  const share = `${percent(reuse)} of the ${compact(sentAgain)} tokens that were sent again`;
  return {
    severity: 'warning',
    title: 'Little is served from the cache',
    evidence: `The cache served ${share} in ${counted(warm.length, 'follow-up request')}. It missed ${compact(repeatedIn(worst.step) - request.cacheRead)} ${placeOf(subject, worst.chapter, turn, request.at)}.`,
    prompt: `The prompt cache served only ${share} in this session. Check whether a setting or an environment variable turns caching off, and whether requests go through a gateway that drops it. Tell me what you find, without printing any key.`,
    at: request.at,
    saving: whatIf.revise(revisions, true),
  };
};
