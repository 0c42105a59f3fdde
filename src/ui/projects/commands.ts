import * as vscode from 'vscode';
import { realPath } from '../../core/io/paths';
import { asObject, asText } from '../../core/model/json';
import type { FolderRow } from '../../protocol/projects';
import type { App } from '../app';
import { launch } from '../fleet/commands';
import { browseForFolder } from '../folders';
import { showLauncher } from './launcher';
import { SessionList } from './list';
import type { Node } from './nodes';
import { attempt } from './picker';
import { Places } from './places';
import { closedRowOf, type SessionRow } from './rows';
import { change, goTo, remove, rename, resume } from './sessions';
import { ProjectsTree, VIEW } from './tree';
import { followHandoff, followLink, openInNewWindow, openPanel } from './windows';

interface Projects {
  app: App;
  places: Places;
  tree: ProjectsTree;
}

type Command = (projects: Projects, argument?: unknown) => unknown;

function folderIn(argument: unknown): FolderRow | undefined {
  return (argument as { folder?: FolderRow } | undefined)?.folder;
}

function forFolder(run: (projects: Projects, folder: FolderRow) => unknown): Command {
  return (projects, argument) => {
    const folder = folderIn(argument);
    return folder && run(projects, folder);
  };
}

/** A row of the tree brings all that is known of it. A card or a page gives only a closed session's key. */
function forRow(run: (app: App, row: SessionRow) => unknown): Command {
  return async ({ app }, argument) => {
    const node = argument as Node | undefined;
    if (node?.kind === 'session') return run(app, node.row);
    const key = asText(asObject(argument).session);
    if (key === null) return undefined;
    const row = await closedRowOf(app, key);
    return row ? run(app, row) : app.goTo(key);
  };
}

const moveFavourite = (by: number) =>
  forFolder(({ places }, { path }) =>
    places.star(async (favourites) => {
      const all = [...new Set(favourites.list().map(realPath))];
      const neighbour = all[all.indexOf(path) + by];
      if (neighbour) await favourites.move(path, neighbour);
    }),
  );

const commands = {
  showProjects: () => vscode.commands.executeCommand(`${VIEW}.focus`),
  launch: ({ app, places }) => showLauncher(app, places),
  listSessions: ({ app }, argument) => new SessionList(app, folderIn(argument) ?? null).show(),
  showMore: ({ tree }, id) => tree.showMore(String(id)),

  async addFolder({ places }) {
    const path = await browseForFolder('Add Folder');
    if (path) await places.setAdded(path, true);
  },
  removeFolder: forFolder(({ places }, { path }) => places.setAdded(path, false)),
  star: forFolder(({ places }, { path }) => places.star((favourites) => favourites.add(path))),
  unstar: forFolder(({ places }, { path }) => places.star((favourites) => favourites.remove(path))),
  moveFavouriteUp: moveFavourite(-1),
  moveFavouriteDown: moveFavourite(1),
  locateFolder: forFolder(async ({ places }, { path }) => {
    const found = await browseForFolder('Locate Folder');
    if (found) await places.star((favourites) => favourites.replace(path, found));
  }),

  newSessionIn: forFolder(({ app }, { path }) => launch(app, 'agent', path)),
  newSessionInWith: forFolder(({ app }, { path }) => launch(app, 'agent-with-choices', path)),
  openAgentPanel: forFolder(({ app }, folder) => openPanel(app, folder)),
  openInNewWindow: forFolder(({ app }, folder) => openInNewWindow(app, folder, false)),
  startInNewWindow: forFolder(({ app }, folder) => openInNewWindow(app, folder, true)),

  goToRow: forRow(goTo),
  resume: forRow(resume),
  renameClosed: forRow(rename),
  archive: forRow((app, row) => change(app, [row], { type: 'archive' })),
  unarchive: forRow((app, row) => change(app, [row], { type: 'unarchive' })),
  delete: forRow((app, row) => remove(app, [row])),
} satisfies Record<string, Command>;

export function registerProjects(app: App): { dispose(): unknown }[] {
  const places = new Places(app);
  const projects = { app, places, tree: new ProjectsTree(app, places) };
  const takeOver = () => attempt(() => followHandoff(app));
  const timer = setTimeout(() => void takeOver());
  return [
    places,
    projects.tree,
    { dispose: () => clearTimeout(timer) },
    vscode.window.registerUriHandler({ handleUri: (uri) => followLink(app, uri) }),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && takeOver()),
    vscode.workspace.onDidGrantWorkspaceTrust(takeOver),
    ...Object.entries<Command>(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`lookout.${name}`, (argument: unknown) => attempt(() => run(projects, argument))),
    ),
  ];
}
