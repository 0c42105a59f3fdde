import * as vscode from 'vscode';
import { version } from '../../package.json';
import { asObject, asText } from '../core/model/json';
import { keyOf } from '../core/model/session';
import { profiles } from '../core/providers/profiles';
import { longestWait } from '../core/view/board';
import { diagnose, diagnosticsText } from '../core/view/diagnostics';
import type { Feature } from '../hooks/setup';
import type { App } from './app';
import { fleetCommands } from './fleet/commands';
import { showReadOnly } from './readOnlyText';
import { showTour } from './tour';

const commands = {
  ...fleetCommands,
  openFloatingPanel: (app) => app.floating.open(),
  showTour: (app) => showTour(app.context),
  showSessions: (app) => app.sidebar.focus(),
  goToWaiting,
  showDetail,
  openConversation,
  searchSessions: (app, argument?: unknown) => app.reader.search(asText(asObject(argument).project)),
  openDashboard: (app) => app.dashboard.open(),
  refresh: (app) => app.refresh(),
  wrapStatusLine: switching('statusline', true),
  restoreStatusLine: switching('statusline', false),
  installHooks: switching('hooks', true),
  removeHooks: switching('hooks', false),
  pasteLimits,
  showDiagnostics,
  showMenu,
} satisfies Record<string, (app: App, argument?: unknown) => unknown>;

const separator = (label: string) => ({ label, kind: vscode.QuickPickItemKind.Separator });

const MENU: (vscode.QuickPickItem & { command?: string })[] = [
  separator('This session'),
  { label: '$(info) Show Session Detail', command: 'showDetail' },
  { label: '$(comment) Open Conversation', command: 'openConversation' },
  separator('All sessions'),
  { label: '$(list-flat) Show Sessions', command: 'showSessions' },
  { label: '$(rocket) Launch Session…', command: 'launch' },
  { label: '$(history) List Sessions…', command: 'listSessions' },
  { label: '$(search) Search Sessions', command: 'searchSessions' },
  { label: '$(graph) Open Dashboard', command: 'openDashboard' },
  { label: '$(multiple-windows) Open Floating Panel', command: 'openFloatingPanel' },
  separator('Set-up'),
  { label: '$(plug) Wrap Status Line', description: 'for exact costs and live limits', command: 'wrapStatusLine' },
  { label: '$(clippy) Paste Claude Limits', description: 'from what /usage shows', command: 'pasteLimits' },
  { label: '$(pulse) Show Diagnostics', command: 'showDiagnostics' },
];

export function registerCommands(app: App): vscode.Disposable[] {
  return Object.entries(commands).map(([name, run]) =>
    vscode.commands.registerCommand(`lookout.${name}`, (argument: unknown) => run(app, argument)),
  );
}

function switching(feature: Feature, on: boolean): (app: App) => Promise<void> {
  return (app) => app.setup.run((setup, host) => setup.switchFeature(host, feature, on));
}

async function pasteLimits(app: App): Promise<void> {
  const provider = profiles.find((candidate) => 'readLimitsScreen' in candidate);
  if (provider) await app.setup.run((setup, host) => setup.pasteLimits(host, provider));
}

async function goToWaiting(app: App): Promise<void> {
  const session = longestWait(app.sessions);
  if (!session) vscode.window.setStatusBarMessage('No session needs you', 3000);
  else await app.goTo(keyOf(session));
}

/** From a context menu it is that row's session, and otherwise the one in the status bar. */
function sessionMeant(app: App, menuContext: unknown): string | null {
  return asText(asObject(menuContext).session) ?? (app.current && keyOf(app.current));
}

function openConversation(app: App, menuContext?: unknown): void {
  const id = sessionMeant(app, menuContext);
  if (id) app.reader.open({ view: 'conversation', id, agentId: null, found: null });
  else app.reader.search(null);
}

async function showDetail(app: App, menuContext?: unknown): Promise<void> {
  const id = sessionMeant(app, menuContext);
  await (id ? app.sidebar.showDetail(id) : app.sidebar.focus());
}

async function showDiagnostics(app: App): Promise<void> {
  const versions = {
    Lookout: version,
    'VS Code': vscode.version,
    Node: process.versions.node,
    [process.platform]: process.arch,
  };
  await showReadOnly('Lookout Diagnostics', diagnosticsText(diagnose(app.snapshot, versions)));
}

async function showMenu(app: App): Promise<void> {
  const isWrapped = app.snapshot.sessions.some(({ state, statusLine }) => state !== 'closed' && statusLine);
  const items = MENU.filter(({ command }) => !isWrapped || command !== 'wrapStatusLine');
  const choice = await vscode.window.showQuickPick(items, { title: 'Lookout' });
  if (choice?.command) await vscode.commands.executeCommand(`lookout.${choice.command}`);
}
