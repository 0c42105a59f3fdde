import { compact, counted, duration, elapsed, percent } from '../../../format';
import { cacheReuseOf, promptTokens, writtenTokens, type Billable } from '../../usage/request';
import { spendOfAll, type Usage } from '../../usage/spend';
import type { CacheMiss } from '../cacheMisses';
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
function warmUsage({ story, misses }: Case): Usage {
  const explained = new Set(misses.filter(({ cause }) => cause !== 'unknown').map(({ step }) => step));
  return spendOfAll(
    story.chapters.flatMap(({ steps }) => steps.filter((step) => step.previous && !explained.has(step))),
  ).usage;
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

export const cacheLostToModelSwitch: Rule = (subject) =>
  judgeMisses(subject, largeMisses(subject, 'model'), ({ step, previous, rewritten }, place) => {
    const [from, to] = [previous, step].map(({ request }) => subject.habits.modelName(request.model)) as [
      string,
      string,
    ];
    return {
      title: 'Cache lost to a change of model',
      evidence: `Each model has its own cache, so changing from ${from} to ${to} wrote ${compact(rewritten)} tokens again ${place}.`,
      prompt: `Changing from ${from} to ${to} wrote ${compact(rewritten)} tokens to the cache again. We will stay on one model in this conversation. When a task suits another model, give it to a sub-agent on that model, with a short brief.`,
    };
  });

export const cacheChurn: Rule = (subject) => {
  const { thresholds, misses, habits } = subject;
  const usage = warmUsage(subject);
  const written = writtenTokens(usage);
  if (written < thresholds.cacheChurnTokens || written < usage.cacheRead * thresholds.cacheChurnRatio) return null;
  const balance = `${compact(written)} tokens were written to the cache and only ${compact(usage.cacheRead)} read from it`;
  const unexplained = misses.filter(({ cause }) => cause === 'unknown');
  return judgeMisses(subject, unexplained, ({ rewritten }, place) => ({
    title: 'The cache keeps being rewritten',
    evidence: `After the first request, ${balance}. With no pause or change of model, ${compact(rewritten)} were written again ${place}.`,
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
  const usage = warmUsage(subject);
  const reuse = cacheReuseOf(usage) ?? 1;
  if (promptTokens(session.usage) < thresholds.cacheReuseTokens || reuse * 100 >= thresholds.cacheReusePercent)
    return null;
  const steps = story.chapters.flatMap((chapter) => chapter.steps.map((step) => ({ chapter, step })));
  const worst = maxBy(steps, ({ step }) => (step.previous ? step.contextTokens - step.request.cacheRead : 0));
  if (!worst) return null;
  const revisions = steps.map(({ step }): Revision => {
    const { previous, request } = step;
    const repeated = previous && request.at - previous.request.at <= habits.cacheLifetime ? previous.contextTokens : 0;
    return { step, tokens: request.input, change: (before) => cached(before, repeated) };
  });
  const { request, turn, contextTokens } = worst.step;
  const share = `${percent(reuse)} of ${compact(promptTokens(usage))} prompt tokens`;
  return {
    severity: 'warning',
    title: 'Little is served from the cache',
    evidence: `The cache served ${share} in ${counted(usage.requests, 'follow-up request')}. It missed ${compact(contextTokens - request.cacheRead)} ${placeOf(subject, worst.chapter, turn, request.at)}.`,
    prompt: `The prompt cache served only ${share} in this session. Check whether a setting or an environment variable turns caching off, and whether requests go through a gateway that drops it. Tell me what you find, without printing any key.`,
    at: request.at,
    saving: whatIf.revise(revisions, true),
  };
};
