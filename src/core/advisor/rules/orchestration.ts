import { compact, counted, dollars, moment, percent } from '../../../format';
import type { Call } from '../../model/journal';
import { totalTokens } from '../../usage/request';
import type { Chapter, Step, Story } from '../../usage/story';
import { agentOf, callOf, maxBy, placeOf, sumBy, targetOf, type Rule } from '../rule';
import { carriesOn, neverMade, onlyWrites, withoutCarried } from '../whatIf';

const DOMINANT_SHARE = 0.5;

/** The same call, made more than once to no new effect. */
interface Streak {
  chapter: Chapter;
  first: Call;
  repeats: Call[];
}

export const expensiveSubagent: Rule = (subject) => {
  const { story, session, thresholds } = subject;
  const isPriced = session.unpricedModels.length === 0;
  const large = story.chapters
    .slice(1)
    .map((chapter) => {
      const tokens = sumBy(chapter.requests, ({ request }) => totalTokens(request));
      const usd = sumBy(chapter.requests, ({ costUsd }) => costUsd ?? 0);
      return {
        chapter,
        tokens,
        usd,
        share: isPriced && session.costUsd ? usd / session.costUsd : tokens / totalTokens(session.usage),
      };
    })
    .filter(({ tokens, share }) => tokens >= thresholds.subagentTokens && share * 100 >= thresholds.subagentPercent);
  const worst = maxBy(large, ({ share }) => share);
  const last = worst?.chapter.requests.at(-1)?.request;
  if (!worst || !last) return null;
  const { chapter, tokens, usd, share } = worst;
  const used = `${compact(tokens)} tokens in ${counted(chapter.requests.length, 'request')}`;
  const part = isPriced
    ? `${dollars(usd)}, or ${percent(share)} of the session’s cost`
    : `${percent(share)} of the session’s`;
  return {
    severity: share >= DOMINANT_SHARE ? 'warning' : 'info',
    title: `One sub-agent took ${percent(share)} of the spend`,
    evidence: `${used} went to ${agentOf(subject, chapter)}, which last worked on ${moment(last.at)}: ${part}.`,
    prompt: `${used} went to ${agentOf(subject, chapter)}. When you delegate, ask one narrow question, name the files to look in, say when to stop, and choose a cheaper model where one will do.`,
    at: last.at,
    count: large.length,
  };
};

function stepsMakingOnly(needless: ReadonlySet<Call>, { chapters }: Story): Step[] {
  return chapters.flatMap(({ steps }) =>
    steps.filter(({ calls }) => calls.length > 0 && calls.every((call) => needless.has(call))),
  );
}

/** Reads of the same lines that gave the same content, while the first was still in the context. */
function rereadsIn(chapter: Chapter): Streak[] {
  const streaks: Streak[] = [];
  const open = new Map<string, Map<number, Streak>>();
  for (const step of chapter.steps) {
    if (!carriesOn(step)) open.clear();
    for (const { call } of step.results) {
      if (call.path === null || call.outcome !== 'done') continue;
      const ofFile = open.get(call.path) ?? new Map<number, Streak>();
      open.set(call.path, ofFile);
      const streak = ofFile.get(call.fingerprint);
      if (call.kind === 'edit') {
        ofFile.clear();
      } else if (streak && (call.digest ?? streak.first.digest) === streak.first.digest) {
        if (streak.repeats.push(call) === 1) streaks.push(streak);
      } else {
        ofFile.set(call.fingerprint, { chapter, first: call, repeats: [] });
      }
    }
  }
  return streaks;
}

export const repeatedReads: Rule = (subject) => {
  const { story, thresholds, whatIf } = subject;
  const streaks = story.chapters
    .flatMap(rereadsIn)
    .filter(({ repeats }) => repeats.length + 1 >= thresholds.repeatedReads);
  const worst = maxBy(streaks, ({ repeats }) => sumBy(repeats, ({ tokens }) => tokens));
  const last = worst?.repeats.at(-1);
  if (!worst || !last) return null;
  const repeated = new Set(streaks.flatMap(({ repeats }) => repeats));
  const enteringAt = (step: Step) => sumBy(step.results, ({ call, tokens }) => (repeated.has(call) ? tokens : 0));
  const carried = story.chapters.flatMap((chapter) => withoutCarried(chapter, enteringAt));
  const unneeded = stepsMakingOnly(repeated, story).map((step) => ({
    step,
    tokens: step.request.cacheRead,
    change: onlyWrites,
  }));
  const [file, times] = [targetOf(subject, last), worst.repeats.length + 1];
  const others = streaks.length > 1 ? ` That happened with ${counted(streaks.length - 1, 'other file')} too.` : '';
  return {
    title:
      streaks.length > 1 ? `${streaks.length} unchanged files read again and again` : `One file read ${times} times`,
    evidence: `${file} was read ${times} times without changing, last ${placeOf(subject, worst.chapter, last.turn, last.at)}. The repeats added about ${compact(sumBy(worst.repeats, ({ tokens }) => tokens))} tokens.${others}`,
    prompt: `You have read ${file} ${times} times, and it did not change in between. It is already in this conversation: use that copy, and read a file again only after it has changed, and then only the lines that you need.`,
    at: last.at,
    count: streaks.length,
    saving: whatIf.revise([...carried, ...unneeded], true),
  };
};

/** One call failing in one way. Trying again after an edit, a command or a sub-agent's work is debugging, not a loop. */
function failuresIn(chapter: Chapter): Streak[] {
  const streaks: Streak[] = [];
  const open = new Map<number, Streak>();
  for (const call of chapter.calls) {
    const streak = open.get(call.fingerprint);
    if (call.outcome === 'done') {
      if (call.looksUp) open.delete(call.fingerprint);
      else open.clear();
    } else if (call.outcome === 'failed') {
      if (streak?.first.digest !== call.digest) open.set(call.fingerprint, { chapter, first: call, repeats: [] });
      else if (streak.repeats.push(call) === 1) streaks.push(streak);
    }
  }
  return streaks;
}

export const failingLoop: Rule = (subject) => {
  const { story, thresholds, whatIf } = subject;
  const streaks = story.chapters
    .flatMap(failuresIn)
    .filter(({ repeats }) => repeats.length + 1 >= thresholds.repeatedFailures);
  const isRunaway = ({ chapter, repeats }: Streak) =>
    repeats.length + 1 >= 2 * thresholds.repeatedFailures &&
    chapter.calls.findLast(({ outcome }) => outcome !== 'pending') === repeats.at(-1);
  const worst = streaks.find(isRunaway) ?? maxBy(streaks, ({ repeats }) => repeats.length);
  const last = worst?.repeats.at(-1);
  if (!worst || !last) return null;
  const retries = new Set(streaks.flatMap(({ repeats }) => repeats));
  const wasted = stepsMakingOnly(retries, story);
  const saving = whatIf.revise(
    wasted.map((step) => ({ step, tokens: totalTokens(step.request), change: neverMade })),
    false,
  );
  const [what, times] = [callOf(subject, last), worst.repeats.length + 1];
  const wasAskedFor = new Set([worst.first, ...worst.repeats].map(({ turn }) => turn)).size === times;
  const error = last.error ? ` It said: “${last.error}”` : '';
  return {
    severity: wasAskedFor ? 'info' : isRunaway(worst) ? 'critical' : 'warning',
    title: `The same call failed ${times} times`,
    evidence: `With nothing changed in between, ${what} failed ${times} times, last ${placeOf(subject, worst.chapter, last.turn, last.at)}. Retries took ${compact(saving.tokens)} tokens.${error}`,
    prompt: `Do not run ${what} again as it is: it has failed ${times} times with nothing changed in between. Read its error, say what you think the cause is, and then fix that or take another way. If you cannot, ask me.`,
    at: last.at,
    count: streaks.length,
    saving,
  };
};
