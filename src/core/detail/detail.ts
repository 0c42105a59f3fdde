import { MINUTE } from '../../format';
import { cacheLifetimeOf } from '../advisor/cacheMisses';
import { forecastOf, type Forecast } from '../advisor/forecast';
import type { Grading } from '../advisor/grade';
import type { ThreadId } from '../model/events';
import { isoTime, type Finding } from '../model/session';
import { NO_TOKENS } from '../usage/request';
import { NO_SPEND, spendOfAll, type Spend } from '../usage/spend';
import { activityOf, timelineOf, type Timeline, type Work } from './activity';
import type { Dossier } from './dossier';
import { economicsOf, type Economics } from './economics';

/** Less than this is rounding. */
const LEAST_DIFFERENCE = 0.000_01;

export interface AgentDetail extends Spend {
  /** Null for the session's own conversation. */
  id: ThreadId;
  /** The start of the brief that it was given. */
  prompt: string | null;
  calls: number;
  startedAt: string | null;
  lastActiveAt: string | null;
}

/** What `lookout show --json` adds to a session. */
export interface Detail extends Grading, Economics, Work {
  source: Dossier['source'];
  forecast: Forecast | null;
  compactions: { at: string | null; trigger: 'auto' | 'manual'; tokensBefore: number | null }[];
  lastStopReason: string | null;
  /** `missUsd` is how much more the next request costs once the cache has expired. */
  cache: { lifetimeMinutes: number; expiresAt: string; tokens: number; missUsd: number | null } | null;
  /** How far the agent's own total exceeds the transcript's: calls that leave no line. */
  unrecordedUsd: number | null;
  findings: Finding[];
  agents: AgentDetail[];
  timeline: Timeline | null;
}

export function detailOf(dossier: Dossier): Detail {
  const { session, source, story, advice, threads } = dossier;
  const [main] = story().chapters;
  const chapters = new Map(story().chapters.map((chapter) => [chapter.thread, chapter]));
  const difference = (session.reportedCostUsd ?? 0) - (session.costUsd ?? 0);
  return {
    source,
    forecast: session.state === 'closed' ? null : forecastOf(main, session.context),
    compactions: main.compactions.map((compaction) => ({ ...compaction, at: isoTime(compaction.at) })),
    lastStopReason: main.steps.at(-1)?.stopReason ?? null,
    cache: source === 'transcript' ? cacheOf(dossier) : null,
    unrecordedUsd: difference >= LEAST_DIFFERENCE && session.unpricedModels.length === 0 ? difference : null,
    grade: advice.grade,
    score: advice.score,
    dimensions: advice.dimensions,
    findings: advice.findings,
    agents: [...new Set([null, ...session.subagents.map(({ id }) => id), ...chapters.keys()])].map((id) => {
      const [chapter, thread] = [chapters.get(id), threads.get(id)];
      return {
        id,
        prompt: id === null ? null : (thread?.firstPrompt ?? null),
        calls: chapter?.calls.length ?? 0,
        startedAt: isoTime(thread?.firstAt ?? 0),
        lastActiveAt: isoTime(thread?.lastAt ?? 0),
        ...(chapter ? spendOfAll(chapter.requests) : NO_SPEND),
      };
    }),
    ...economicsOf(dossier),
    ...activityOf(story().chapters),
    timeline: timelineOf(story().chapters),
  };
}

function cacheOf({ story, price, habits, session }: Dossier): Detail['cache'] {
  const { chapters } = story();
  const last = chapters[0].steps.at(-1);
  const reported = session.statusLine?.cache;
  const lifetime = reported ? reported.lifetimeMinutes * MINUTE : last && cacheLifetimeOf(last, habits.cacheLifetime);
  const tokens = last ? last.contextTokens - last.request.input : 0;
  // After a compaction, what is cached is a conversation that will not be sent again.
  if (!last || !lifetime || tokens <= 0 || session.context?.estimated) return null;
  const write = lifetime > habits.cacheLifetime ? 'cacheWrite1h' : 'cacheWrite5m';
  const [hit, miss] = (['cacheRead', write] as const).map((kind) =>
    price(last.request, { ...NO_TOKENS, [kind]: tokens }),
  );
  return {
    lifetimeMinutes: lifetime / MINUTE,
    expiresAt: reported?.expiresAt ?? new Date(last.request.at + lifetime).toISOString(),
    tokens,
    missUsd: typeof hit === 'number' && typeof miss === 'number' ? miss - hit : null,
  };
}
