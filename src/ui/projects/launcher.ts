import * as vscode from 'vscode';
import { folderName } from '../../core/view/wording';
import type { FolderRow } from '../../protocol/projects';
import type { App } from '../app';
import { launch } from '../fleet/commands';
import { browseForFolder } from '../folders';
import { withoutIcons } from '../plainText';
import { Asked } from './asked';
import { shortPath } from './nodes';
import { button, group, Picker, type Choice } from './picker';
import type { Places } from './places';
import { figuresOf, iconOf, openRows, type SessionRow } from './rows';
import { goTo } from './sessions';
import { openInNewWindow, sessionHereIn } from './windows';

const MOST_RECENT = 60;

/** Launch Session…: the open sessions, and then every folder in which one can be started. */
export function showLauncher(app: App, places: Places): void {
  const asked = new Asked(app.engine, draw);
  const ask = () => asked.ask(places.question(MOST_RECENT));
  const picker = new Picker('Launch Session', [asked, places.changed.event(ask)]);
  const open = openRows(app, null).map((row) => sessionChoice(app, row));
  const browse: Choice = {
    id: 'browse',
    label: '$(folder-opened) Other Folder…',
    run: async () => {
      const path = await browseForFolder('Start Here');
      if (path) await launch(app, 'agent', path);
    },
  };
  picker.pick.placeholder = 'Go to an open session, or start one in a folder';

  function draw(): void {
    const folders = asked.answer?.type === 'folders' ? asked.answer : null;
    const seen = new Set<string>();
    const choicesIn = (rows: readonly FolderRow[] = [], icon: string) =>
      rows
        .flatMap((folder) => [
          { folder, icon },
          ...folder.worktrees.map((one) => ({ folder: one, icon: 'git-branch' })),
        ])
        .filter(({ folder: { path, missing } }) => !missing && !seen.has(path) && seen.add(path))
        .map((one) => folderChoice(app, one.folder, one.icon));
    picker.pick.busy = !folders?.isComplete;
    picker.show([
      ...group('Open', open),
      ...group('Favourites', choicesIn(folders?.favourites, 'star-full')),
      ...group('Workspace', choicesIn(folders?.workspace, 'folder-active')),
      ...group('Recent', choicesIn(folders?.others, 'folder')),
      // Alone it would become the active row, and stay so when the others came.
      ...(folders ? group('', [browse]) : []),
    ]);
  }
  ask();
  draw();
}

function sessionChoice(app: App, row: SessionRow): Choice {
  const facts = [folderName(row.cwd), figuresOf(row, Date.now()), row.place === 'elsewhere' && 'elsewhere'];
  return {
    id: row.key,
    label: `$(${iconOf(row)}) ${withoutIcons(row.title)}`,
    description: withoutIcons(facts.filter(Boolean).join(' · ')),
    run: () => goTo(app, row),
  };
}

function folderChoice(app: App, folder: FolderRow, icon: string): Choice {
  const { path } = folder;
  const reuses = vscode.workspace.getConfiguration('lookout').get('launcher.reuseSession') !== false;
  const start = () => launch(app, 'agent', path);
  const key = reuses ? sessionHereIn(app, folder) : null;
  return {
    id: path,
    label: `$(${icon}) ${withoutIcons(folderName(path))}`,
    description: withoutIcons(`${shortPath(path, app.home)}${key ? ' · goes to its open session' : ''}`),
    run: () => (key !== null && app.open(key)) || start(),
    buttons: [
      ...(key ? [button('add', 'Start Another Session', start)] : []),
      button('settings', 'New Session With…', () => launch(app, 'agent-with-choices', path)),
      button('empty-window', 'Start in a New Window', () => openInNewWindow(app, folder, true)),
    ],
  };
}
