import { statSync } from 'node:fs';
import { Engine } from '../engine';
import { updateHistory, type RootHistory } from '../history/update';
import { isArchived, type CatalogFile } from '../io/catalog';
import { causeOf } from '../io/errors';
import { isCurrent, LineTail } from '../io/lineTail';
import { whileLocked } from '../io/lock';
import { entriesUnder } from '../io/move';
import { findCli, type Search } from '../launch/findProgram';
import type { AgentTracker } from '../live/agentTracker';
import { keyOf } from '../model/session';
import { LONGEST_GUESS } from '../model/status';
import type { Keeper, KeptSession } from '../providers/keeper';
import type { Environment } from '../providers/provider';
import type { Root } from '../roots';
import { whereOf } from '../view/wording';
import type { Belongings, Change, Errand, Outcome } from './errand';

/** A session's files under one root. A backup folder can hold the same session again. */
interface Holding extends KeptSession {
  files: CatalogFile[];
  under: Root;
}

/** Stands between every interface and the keepers, so that none of them can touch an open session or lose spend. */
export class Custodian {
  private readonly engine: Engine;
  private readonly histories = new Map<Root, RootHistory>();

  constructor(private readonly options: { roots: readonly Root[]; env: Environment; home: string }) {
    this.engine = new Engine({ ...options, scope: 'open' });
  }

  async run({ change, keys, preview, searches }: Errand): Promise<Outcome[]> {
    const outcomes: Outcome[] = [];
    const { home } = this.options;
    for (const key of new Set(keys)) {
      try {
        const attend = () => this.attend(key, change, preview, searches);
        // Two opposite moves at once would each remove what the other had just put in place.
        outcomes.push({ key, failure: null, ...(await (preview ? attend() : whileLocked(home, 'keeper', attend))) });
      } catch (error) {
        const { path } = error as NodeJS.ErrnoException;
        outcomes.push({ key, failure: causeOf(error).replace(/\.$/, '') + (path ? ` (${path})` : '') });
      }
    }
    return outcomes;
  }

  private async attend(key: string, change: Change, preview: boolean, searches: Errand['searches']) {
    const tracker = this.engine.trackers.find(({ provider }) => key.startsWith(`${provider.id}:`));
    const keeper = tracker?.provider.keeper;
    if (!tracker || !keeper?.[change.type]) throw new Error(`Lookout cannot ${change.type} this agent’s sessions`);
    const id = key.slice(tracker.provider.id.length + 1);

    this.refuseIfOpen(tracker, id);
    const holdings = affectedBy(change, this.holdingsOf(tracker, id, searches[tracker.provider.id]));
    const belongings = await belongingsOf(keeper, holdings, change);
    for (const holding of preview ? [] : holdings) {
      if (change.type === 'delete') await this.saveSpend(holding);
      this.refuseIfOpen(tracker, id);
      await (change.type === 'rename' ? keeper.rename?.(holding, change.title) : keeper[change.type]?.(holding));
    }
    return belongings;
  }

  /** Goes by what is on disk at this moment. What cannot be verified counts as open. */
  private refuseIfOpen(tracker: AgentTracker, id: string): void {
    const key = keyOf({ agent: tracker.provider.id, id });
    const refuseIfHeld = () => {
      const held = this.engine.peek().sessions.find((session) => keyOf(session) === key && session.process);
      const doubt = tracker.roots.flatMap(({ source }) => source.doubts?.() ?? [])[0];
      if (held?.process?.pid === null)
        throw new Error('it may be open in a container or on another machine, where Lookout cannot check');
      if (held) throw new Error(`it is open. ${whereOf({ ...held, state: 'idle' })}; close it first`);
      if (doubt) throw new Error(`it may be open, since ${doubt.path} cannot be read (${doubt.message})`);
    };
    refuseIfHeld();
    const now = Date.now();
    if (tracker.roots.every(({ catalog }) => catalog.modifiedAt(id) < now - LONGEST_GUESS)) return;

    // Not every version of an agent announces its sessions. Then only the transcript can tell.
    const [session, tail] = [tracker.unfollowed(id), new LineTail()];
    for (const file of session.files.values()) while (file.read(tail) === 'more');
    if (tracker.dossierOf(session, now).session.state !== 'closed')
      throw new Error('it may be open: it was at work a short while ago, and has not been seen to close');
    refuseIfHeld();
  }

  private holdingsOf({ provider, roots }: AgentTracker, id: string, search: Search | undefined): Holding[] {
    const { launcher, rootVariable, name } = provider;
    const inherited = Object.entries(this.options.env).filter(([one]) => !launcher?.parentVariables?.includes(one));
    const findProgram = () => {
      if (!launcher || !search) throw new Error(`Lookout cannot run ${name}`);
      return findCli(launcher, search);
    };
    return roots
      .map(({ root, catalog }) => {
        for (const folder of catalog.foldersOf(id)) catalog.list(folder);
        const env = { ...Object.fromEntries(inherited), [rootVariable]: root.path };
        return { id, root: root.path, under: root, files: catalog.filesOf(id), env, findProgram };
      })
      .filter(({ files }) => files.length > 0);
  }

  /** Throws unless all of the session's requests are in the stored history. */
  private async saveSpend({ under, files, root }: Holding): Promise<void> {
    const transcripts = files.filter(({ format }) => format === 'lines');
    const isRead = ({ path }: CatalogFile) => {
      const [checkpoint, stats] = [
        this.histories.get(under)?.ledger.files.get(path.slice(root.length)),
        statSync(path, { throwIfNoEntry: false }),
      ];
      return !stats || (checkpoint !== undefined && isCurrent(checkpoint, stats));
    };
    if (transcripts.every(isRead)) return;
    let history = await updateHistory(under, this.options);
    // A damaged ledger is mended by the update that finds it.
    if (history.warnings.length > 0) history = await updateHistory(under, this.options);
    const unread = history.report.problems.find(({ path }) => transcripts.some((file) => file.path === path));
    const fault = history.warnings[0] ?? (unread && `${unread.path} cannot be read (${unread.message})`);
    if (fault) throw new Error(`its spend would be lost, since ${fault}`);
    this.histories.set(under, history);
  }
}

function affectedBy({ type }: Change, holdings: readonly Holding[]): Holding[] {
  if (holdings.length === 0) throw new Error('it has no transcript');
  const applies = ({ files }: Holding) =>
    type === 'rename'
      ? !isArchived(files)
      : type === 'delete' || files.some(({ archived = false }) => archived === (type === 'unarchive'));
  const affected = holdings.filter(applies);
  if (affected.length > 0) return affected;
  throw new Error(
    type === 'rename'
      ? 'it is archived; unarchive it first'
      : `it is ${type === 'archive' ? 'already' : 'not'} archived`,
  );
}

async function belongingsOf(keeper: Keeper, holdings: readonly Holding[], { type }: Change): Promise<Belongings> {
  const paths: string[] = [];
  for (const holding of type === 'delete' ? holdings : [])
    paths.push(...((await keeper.belongings?.(holding)) ?? holding.files.map(({ path }) => path)));
  const entries = paths.flatMap(entriesUnder);
  return { paths, bytes: entries.reduce((sum, { stats }) => sum + (stats.isFile() ? stats.size : 0), 0) };
}
