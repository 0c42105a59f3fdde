import { compact, counted } from '../../../format';
import { totalTokens } from '../../usage/request';
import type { Chapter } from '../../usage/story';
import { agentOf, maxBy, placeOf, sumBy, type Case, type Rule } from '../rule';
import type { Revision } from '../whatIf';

const LOOKUP_SHARE = 0.8;
/** For each request. A share of all tokens would say nothing: with a cache, output is always a tiny one. */
const LOW_OUTPUT = 400;

/** A thread's steps on a top-tier model, if they did little but look things up. */
function lookupWorkIn(chapter: Chapter, { habits, thresholds }: Case) {
  const steps = chapter.steps.filter(({ request }) => habits.lighterModel(request.model) !== null);
  const calls = steps.flatMap((step) => step.calls);
  const lookups = calls.filter(({ looksUp }) => looksUp).length;
  const output = sumBy(steps, ({ request }) => request.output) / steps.length;
  const onlyLooks = lookups >= calls.length * LOOKUP_SHARE && !calls.some(({ kind }) => kind === 'edit');
  return onlyLooks && lookups >= thresholds.modelFitReads && output < LOW_OUTPUT
    ? { chapter, steps, lookups, output }
    : [];
}

export const modelFit: Rule = (subject) => {
  const { story, habits, whatIf } = subject;
  const found = story.chapters.flatMap((chapter) => lookupWorkIn(chapter, subject));
  const worst = maxBy(found, ({ lookups }) => lookups);
  const last = worst?.steps.at(-1)?.request;
  if (!worst || !last) return null;
  const lighter = (model: string) => habits.lighterModel(model) ?? model;
  const [used, instead] = [habits.modelName(last.model), habits.modelName(lighter(last.model))];
  const revisions = found
    .flatMap(({ steps }) => steps)
    .map((step): Revision => ({
      step,
      tokens: totalTokens(step.request),
      change: (request) => ({ ...request, model: lighter(request.model) }),
    }));
  const others = found.length > 1 ? ` ${counted(found.length - 1, 'other agent')} did the same.` : '';
  return {
    // The main conversation may be reading towards a hard answer, and only the user can say.
    severity: found.every(({ chapter }) => chapter.thread === null) ? 'info' : undefined,
    title: `${used} is only looking things up`,
    evidence: `On ${used}, ${agentOf(subject, worst.chapter)} made ${worst.lookups} reads and searches and no edit, writing ${compact(worst.output)} tokens a request.${others} ${instead} costs less.`,
    prompt: `On ${used}, ${agentOf(subject, worst.chapter)} made ${worst.lookups} reads and searches and changed nothing. From now on, give searching and reading to a sub-agent on ${instead}, and have it report only its conclusions.`,
    at: last.at,
    count: found.length,
    saving: whatIf.revise(revisions, true),
  };
};

export const maxTokens: Rule = (subject) => {
  const cut = subject.story.chapters.flatMap((chapter) =>
    chapter.steps.filter(({ cutOff }) => cutOff).map((step) => ({ chapter, step })),
  );
  const last = maxBy(cut, ({ step }) => step.request.at);
  if (!last) return null;
  const { request, turn } = last.step;
  return {
    severity: 'warning',
    title: cut.length > 1 ? `${cut.length} replies were cut off` : 'A reply was cut off',
    evidence: `A reply hit the limit on output after ${compact(request.output)} tokens ${placeOf(subject, last.chapter, turn, request.at)}.`,
    prompt: `A reply was cut off after ${compact(request.output)} tokens. Check that whatever it was writing is complete. From now on, write large files in several smaller edits, and keep long output in files.`,
    at: request.at,
    count: cut.length,
  };
};
