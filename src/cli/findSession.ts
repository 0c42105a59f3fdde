import type { Dossier } from '../core/detail/dossier';
import type { Engine } from '../core/engine';
import type { Snapshot } from '../core/model/snapshot';
import { titleOf } from '../core/view/wording';
import { readEngine } from './engine';
import type { Host } from './host';

const MOST_CANDIDATES = 10;

/** The session with this id, or the only one whose id starts with it. One with a transcript comes before the history. */
export async function findSession(host: Host, idPrefix: string): Promise<{ dossier: Dossier; snapshot: Snapshot }> {
  const engine = await readEngine(host, { idPrefix });
  const { snapshot } = engine;
  const present = snapshot.sessions
    .filter(({ id }) => id.startsWith(idPrefix))
    .flatMap((session) => engine.dossierOf(session) ?? []);
  const matches = present.length > 0 ? present : await findInHistory(engine, idPrefix);
  const dossier = matches.length === 1 ? matches[0] : matches.find(({ session }) => session.id === idPrefix);
  if (dossier) return { dossier, snapshot };
  if (matches.length === 0) {
    const unknown = `no session's id starts with "${idPrefix}"; "lookout sessions --all" lists them`;
    const nearest = nearestTo(idPrefix, engine);
    throw new AggregateError([nearest.length > 0 ? `${unknown}. The nearest:` : unknown, ...nearest]);
  }
  const candidates = matches.slice(0, MOST_CANDIDATES).map(({ session }) => `  ${session.id}  ${titleOf(session)}`);
  throw new AggregateError([`"${idPrefix}" is ambiguous: ${matches.length} sessions match`, ...candidates]);
}

/** For a mistyped id: those that agree with it in the most places, and among equals the newest. */
function nearestTo(typed: string, { trackers }: Engine): string[] {
  const all = trackers.flatMap(({ roots, ledger }) =>
    roots.flatMap(({ catalog }) =>
      catalog.sessionIds().map((id) => {
        const { userTitle, agentTitle, project } = ledger.sessions.get(id) ?? {};
        const agreement = Array.from(id).filter((character, index) => character === typed[index]).length;
        return { line: `  ${id}  ${userTitle ?? agentTitle ?? project ?? ''}`, agreement, at: catalog.modifiedAt(id) };
      }),
    ),
  );
  const inOrder = all.sort((a, b) => b.agreement - a.agreement || b.at - a.at).map(({ line }) => line);
  return [...new Set(inOrder)].slice(0, MOST_CANDIDATES / 2);
}

async function findInHistory(engine: Engine, idPrefix: string): Promise<Dossier[]> {
  await engine.updateHistory();
  return engine.trackers.flatMap((tracker) =>
    [...tracker.ledger.sessions.keys()]
      .filter((id) => id.startsWith(idPrefix))
      .map((id) => tracker.dossierOf(tracker.unfollowed(id), Date.now()))
      .filter(({ session }) => session.usage.requests > 0),
  );
}
