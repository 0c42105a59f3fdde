import * as vscode from 'vscode';
import { matches } from '../../core/view/row';
import { folderName } from '../../core/view/wording';
import { age, grouped } from '../../format';
import type { Bounds } from '../../protocol/projects';
import type { Action } from '../actions';
import type { App } from '../app';
import { withoutIcons } from '../plainText';
import { Asked } from './asked';
import { button, group, Picker, type Button, type Choice } from './picker';
import { closedRows, iconOf, openRows, type SessionRow } from './rows';
import { change, goTo, remove, rename } from './sessions';

/** The rest are found by typing. */
const MOST_ROWS = 100;

/** List Sessions…: the open ones, or all. `folder` narrows it to one folder. */
export class SessionList {
  private readonly asked: Asked;
  private readonly picker: Picker;
  /** Null unless the user is ticking. A tick outlasts a search that hides its row. */
  private ticked: Map<string, SessionRow> | null = null;
  private showsAll = true;
  private rows: SessionRow[] = [];
  private drawnSearch = '';

  constructor(
    private readonly app: App,
    private readonly folder: Bounds | null,
  ) {
    this.asked = new Asked(app.engine, () => this.draw());
    this.picker = new Picker('', [this.asked]);
  }

  show(): void {
    const { pick } = this.picker;
    pick.onDidChangeValue(() => this.ask());
    pick.onDidAccept(() => {
      this.noteTicks();
      const going = [...(this.ticked?.values() ?? [])];
      if (going.length > 0) this.picker.closeAndRun(() => remove(this.app, going));
    });
    this.turnTo(true, false);
  }

  private turnTo(showsAll: boolean, ticks: boolean): void {
    [this.showsAll, this.ticked] = [showsAll, ticks ? new Map<string, SessionRow>() : null];
    const where = this.folder ? ` in ${withoutIcons(folderName(this.folder.path))}` : '';
    const other = showsAll
      ? button('pulse', 'Show Only Open Sessions', () => this.turnTo(false, false))
      : button('history', 'Show All Sessions', () => this.turnTo(true, false));
    const search = () => vscode.commands.executeCommand('lookout.searchSessions', { project: this.folder?.project });
    Object.assign(this.picker.pick, {
      title: `${ticks ? 'Delete' : showsAll ? 'All' : 'Open'} Sessions${where}`,
      placeholder: ticks ? 'Tick the closed sessions to delete' : 'Find by title, folder or id',
      canSelectMany: ticks,
      selectedItems: [],
      buttons: ticks
        ? [{ ...vscode.QuickInputButtons.Back, run: () => this.turnTo(true, false) }]
        : [
            other,
            button('checklist', 'Tick Several to Delete', () => this.turnTo(true, true)),
            button('search', 'Search Their Text', () => this.picker.closeAndRun(search)),
          ],
    });
    this.ask();
    this.draw();
  }

  private ask(): void {
    const search = this.picker.pick.value.trim();
    if (this.showsAll) this.asked.ask({ type: 'past', folder: this.folder, archived: null, search, most: MOST_ROWS });
    else this.draw();
  }

  private draw(): void {
    const { app, picker, ticked, asked } = this;
    const search = picker.pick.value.trim();
    const past = this.showsAll && asked.answer?.type === 'past' ? asked.answer : null;
    const open = ticked ? [] : openRows(app, this.folder).filter((row) => matches(search, row));
    const closed = (past ? closedRows(app, past) : []).filter(({ actions }) => !ticked || actions.includes('delete'));
    const heading = past?.more ? `The latest ${closed.length}; type to find ${grouped(past.more)} more` : 'Closed';
    const choices = [
      ...group(
        'Open',
        open.map((row) => this.choiceOf(row)),
      ),
      ...group(
        heading,
        closed.map((row) => this.choiceOf(row)),
      ),
    ];
    picker.pick.busy = this.showsAll && !past;
    if (choices.length === 0 && !picker.pick.busy && !ticked)
      choices.push({ id: 'none', label: search ? 'No session matches' : 'No sessions', alwaysShow: true });

    this.noteTicks();
    this.rows = closed;
    if (picker.show(choices, search === this.drawnSearch) && ticked)
      picker.pick.selectedItems = choices.filter(({ id }) => ticked.has(id));
    this.drawnSearch = search;
  }

  private noteTicks(): void {
    const selected = new Set(this.picker.pick.selectedItems.map(({ id }) => id));
    for (const row of this.rows) {
      if (selected.has(row.key)) this.ticked?.set(row.key, row);
      else this.ticked?.delete(row.key);
    }
  }

  private choiceOf(row: SessionRow): Choice {
    const { app } = this;
    const { key, title, cwd, status, place, lastActiveAt, context, cost, agentName, actions } = row;
    const command = (name: string) => () => vscode.commands.executeCommand(`lookout.${name}`, { session: key });
    const offers: Partial<Record<Action, Button>> = {
      read: button('comment-discussion', 'Open Conversation', command('openConversation')),
      rename: button('edit', 'Rename…', () => rename(app, row)),
      archive: button('archive', 'Archive', () => change(app, [row], { type: 'archive' })),
      unarchive: button('discard', 'Unarchive', () => change(app, [row], { type: 'unarchive' })),
      delete: button('trash', 'Delete…', () => remove(app, [row])),
    };
    const facts = [
      place === 'elsewhere' ? `${status}, elsewhere` : status,
      lastActiveAt && age(Date.now() - lastActiveAt),
      context && `${context.label} of context${context.level === 'normal' ? '' : ', near a compaction'}`,
      cost,
      agentName,
    ];
    const buttons = [
      button('info', 'Show Detail', command('showDetail')),
      ...actions.flatMap((one) => offers[one] ?? []),
    ];
    return {
      id: key,
      label: `$(${iconOf(row)}) ${withoutIcons(title)}`,
      description: withoutIcons(folderName(cwd)),
      detail: withoutIcons(facts.filter(Boolean).join(' · ')),
      // The search has been done already, also in what a row does not show.
      alwaysShow: true,
      run: () => goTo(app, row),
      buttons: this.ticked ? [] : buttons,
    };
  }
}
