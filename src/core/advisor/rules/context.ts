import { compact, counted, duration, MINUTE, moment, percent } from '../../../format';
import type { Chapter, Step } from '../../usage/story';
import { forecastOf } from '../forecast';
import { andOthers, callOf, maxBy, placeOf, sumBy, type Case, type Rule } from '../rule';
import { carriesOn, withoutCarried } from '../whatIf';

/** Early growth is mostly the first reading of a project, and says little about the rest. */
const FORECAST_FROM = 0.5;
/** What a filtered result, or the part of a file that mattered, would still have taken. */
const MODEST_RESULT = 2000;
const FEWEST_CARRIERS = 3;

function handOver({ habits }: Case): string {
  return `Finish the step that you are on and start nothing new. Then write a short hand-over: what is done, what is left, the decisions made and the files that matter. I will run ${habits.compactCommand} after it.`;
}

export const contextPressure: Rule = (subject) => {
  const { thresholds, story } = subject;
  const { context } = subject.session;
  const way = context ? context.tokens / context.compactsAt : 0;
  const isCritical = way * 100 >= thresholds.contextCriticalPercent;
  const last = story.chapters[0].steps.at(-1);
  if (!context || !last || (!isCritical && way * 100 < thresholds.contextWarningPercent)) return null;
  const position = way < 1 ? `${percent(way)} of the way to compaction` : 'past the point of compaction';
  const size = `${compact(context.tokens)} tokens, ${position} at ${compact(context.compactsAt)}`;
  return {
    severity: isCritical ? 'critical' : 'warning',
    title: isCritical ? 'Context is about to be compacted' : 'Context is nearly full',
    evidence: `The conversation reached ${size}, ${placeOf(subject, story.chapters[0], last.turn, last.request.at)}. Every request carries all of it.`,
    prompt: `This conversation is at ${size}. ${handOver(subject)}`,
    at: last.request.at,
  };
};

export const contextForecast: Rule = (subject) => {
  const { story, thresholds } = subject;
  const { context, state } = subject.session;
  if (state === 'closed' || !context || context.tokens < context.compactsAt * FORECAST_FROM) return null;
  const forecast = forecastOf(story.chapters[0], context);
  if (!forecast || forecast.requests === 0 || forecast.minutes > thresholds.forecastMinutes) return null;
  const left = duration(forecast.minutes * MINUTE);
  const growth = `${compact(forecast.tokensPerMinute)} tokens a minute`;
  return {
    severity: forecast.minutes <= thresholds.forecastMinutes / 3 ? 'warning' : 'info',
    title: `Compaction in about ${left}`,
    evidence: `Context is at ${compact(context.tokens)} and has been growing by ${growth}, so about ${counted(forecast.requests, 'more request')} will take it to ${compact(context.compactsAt)}.`,
    prompt: `Context is growing by ${growth} and will be compacted in about ${left}. Read only the lines that you need, and hand broad searches to a sub-agent. ${handOver(subject)}`,
    at: story.chapters[0].steps.at(-1)?.request.at ?? 0,
  };
};

export const repeatedCompaction: Rule = ({ story, thresholds, habits }) => {
  const { compactions } = story.chapters[0];
  const last = compactions.at(-1);
  if (!last || compactions.length < thresholds.compactions) return null;
  const manual = compactions.filter(({ trigger }) => trigger === 'manual').length;
  const ways = [
    compactions.length > manual && `${compactions.length - manual} by itself`,
    manual > 0 && `${manual} by ${habits.compactCommand}`,
  ];
  const size = last.tokensBefore ? `, from ${compact(last.tokensBefore)} tokens` : '';
  return {
    severity: 'warning',
    title: `Compacted ${counted(compactions.length, 'time')}`,
    evidence: `The conversation has been summarised ${counted(compactions.length, 'time')} (${ways.filter(Boolean).join(', ')}), last on ${moment(last.at)}${size}. Each summary loses detail.`,
    prompt: `This conversation has been summarised ${counted(compactions.length, 'time')}, so detail is being lost. Write the goal, the decisions so far and the remaining steps to a notes file, split into tasks that each fit a fresh session, and tell me which to start with.`,
    at: last.at,
    count: compactions.length,
  };
};

/** Each result of at least `least` tokens, with the number of requests that carried it. */
function largeResultsIn(chapter: Chapter, least: number) {
  const found: (Step['results'][number] & { chapter: Chapter; carriers: number })[] = [];
  let carriers = 0;
  for (const step of chapter.steps.toReversed()) {
    carriers += 1;
    for (const result of step.results) {
      // A result cannot be larger than the prompt that holds it: the agent must have cut it.
      if (result.tokens >= least && result.tokens <= step.contextTokens) found.push({ ...result, chapter, carriers });
    }
    if (!carriesOn(step)) carriers = 0;
  }
  return found.filter((result) => result.carriers >= FEWEST_CARRIERS);
}

export const oversizedToolOutput: Rule = (subject) => {
  const { story, thresholds, whatIf } = subject;
  const large = story.chapters.flatMap((chapter) => largeResultsIn(chapter, thresholds.toolOutputTokens));
  const worst = maxBy(large, ({ tokens, carriers }) => tokens * carriers);
  if (!worst) return null;
  const excess = new Map(large.map(({ call, tokens }) => [call, tokens - MODEST_RESULT]));
  const enteringAt = (step: Step) => sumBy(step.results, ({ call }) => excess.get(call) ?? 0);
  const { call, chapter, tokens, carriers } = worst;
  const remedy =
    call.kind === 'read'
      ? 'Search a large file first, and read only the lines that you need.'
      : 'Filter or limit output like that, or send it to a file and search the file.';
  return {
    title: large.length > 1 ? `${large.length} oversized tool results` : 'An oversized tool result',
    evidence: `About ${compact(tokens)} tokens came from ${callOf(subject, call)} ${placeOf(subject, chapter, call.turn, call.at)}, and ${carriers} requests carried them.${andOthers(
      large.length,
      sumBy(large, (one) => one.tokens),
    )}`,
    prompt: `About ${compact(tokens)} tokens came from ${callOf(subject, call)}, and every later request pays for them. ${remedy} Keep each result under about ${compact(MODEST_RESULT)} tokens where you can.`,
    at: call.at,
    count: large.length,
    saving: whatIf.revise(
      story.chapters.flatMap((one) => withoutCarried(one, enteringAt)),
      true,
    ),
  };
};
