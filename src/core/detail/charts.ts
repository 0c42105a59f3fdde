import type { SessionCharts } from '../../protocol';
import { maxBy } from '../advisor/rule';
import { cacheReuseOf, writtenTokens } from '../usage/request';
import { addRequest, emptySpend } from '../usage/spend';
import type { Dossier } from './dossier';

const MOST_POINTS = 400;
const MOST_BARS = 80;

/** A session's course, thinned to what a chart can show. Thinning keeps each peak and every dollar. */
export function chartsOf({ story, source }: Dossier): SessionCharts {
  const { steps, compactions } = story().chapters[0];
  const stride = Math.ceil(steps.length / MOST_POINTS);
  const context = Array.from({ length: Math.ceil(steps.length / stride) }, (_, index) =>
    maxBy(steps.slice(index * stride, (index + 1) * stride), (step) => step.contextTokens),
  ).flatMap((step) => (step ? { at: step.request.at, tokens: step.contextTokens } : []));

  const [firstTurn, lastTurn] = [steps[0]?.turn ?? 1, steps.at(-1)?.turn ?? 1];
  const width = Math.ceil((lastTurn - firstTurn + 1) / MOST_BARS);
  const bars = Array.from({ length: Math.floor((lastTurn - firstTurn) / width) + 1 }, emptySpend);
  // A sub-agent's request belongs to the turn that was under way.
  const inOrder = story()
    .chapters.flatMap(({ requests }) => requests)
    .sort((a, b) => a.request.at - b.request.at);
  const turns = new Map<object, number>(steps.map((step) => [step, step.turn]));
  let turn = firstTurn;
  for (const priced of inOrder) {
    turn = turns.get(priced) ?? turn;
    const bar = bars[Math.floor((turn - firstTurn) / width)];
    if (bar) addRequest(bar, priced.request, priced.costUsd);
  }

  return {
    context,
    compactions: compactions.slice(-MOST_POINTS).map(({ at }) => at),
    unit: source === 'history' ? 'request' : 'turn',
    turns: bars.map(({ usage, costUsd }, index) => {
      const [from, until] = [firstTurn + index * width, Math.min(lastTurn, firstTurn + (index + 1) * width - 1)];
      const { input, output, cacheRead } = usage;
      const label = from === until ? String(from) : `${from}–${until}`;
      return { label, input, output, cacheRead, cacheWrite: writtenTokens(usage), costUsd, reuse: cacheReuseOf(usage) };
    }),
  };
}
