import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { oneLine, printable, relativeTo } from '../../core/model/text';
import { moment } from '../../format';
import type { FolderRow } from '../../protocol/projects';
import { withoutIcons } from '../plainText';
import { iconOf, type SessionRow } from './rows';

export type Section = 'favourites' | 'workspace' | 'others';

/** `session` and `project` are what other commands look for in their argument. */
export type Node = { id: string } & (
  | { kind: 'section'; section: Section }
  | {
      kind: 'folder';
      folder: FolderRow;
      project: string;
      name: string;
      under: Section | 'repository';
      open: number;
      hasPanel: boolean;
    }
  | { kind: 'archive'; folder: FolderRow; count: number }
  | { kind: 'session'; row: SessionRow; session: string; figures: string }
  | { kind: 'note'; text: string; icon: string; command?: vscode.Command }
);

type Look = { [Field in keyof vscode.TreeItem]: vscode.TreeItem[Field] };

const SECTIONS = { favourites: 'Favourites', workspace: 'Workspace', others: 'Recent' };
/** Short enough to leave room for the figures in a sidebar of ordinary width. */
const LONGEST_LABEL = 40;
const STATE_COLOURS: Partial<Record<SessionRow['state'], string>> = {
  working: 'progressBar.background',
  'needs-input': 'list.warningForeground',
  error: 'list.errorForeground',
};

/** A tree's rows can be coloured only as files are. */
const TINT_SCHEME = 'lookout-tint';
const TINTS = {
  missing: { colour: 'lookout.missingFolder', badge: undefined, words: 'No longer on the disk' },
  elsewhere: { colour: 'lookout.openElsewhere', badge: '↗', words: 'Open elsewhere' },
  active: { colour: 'lookout.activeSession', badge: '●', words: 'In the active terminal' },
};

export const tints: vscode.FileDecorationProvider = {
  provideFileDecoration({ scheme, authority }) {
    if (scheme !== TINT_SCHEME) return undefined;
    const { colour, badge, words } = TINTS[authority as keyof typeof TINTS];
    return new vscode.FileDecoration(badge, words, new vscode.ThemeColor(colour));
  },
};

/** `home` is the user's, which a path is shortened by. */
export function itemOf(node: Node, home: string): vscode.TreeItem {
  return Object.assign(new vscode.TreeItem(''), { id: node.id }, lookOf(node, home));
}

function lookOf(node: Node, home: string): Look {
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  switch (node.kind) {
    case 'section':
      return { label: SECTIONS[node.section], collapsibleState: Expanded, contextValue: node.section };
    case 'folder':
      return { ...folderLook(node, home), collapsibleState: node.under === 'workspace' ? Expanded : Collapsed };
    case 'archive':
      return { label: `Archived (${node.count})`, iconPath: icon('archive'), collapsibleState: Collapsed };
    case 'session':
      return sessionLook(node);
    case 'note':
      return { label: node.text, iconPath: icon(node.icon, 'descriptionForeground'), command: node.command };
  }
}

export function shortPath(path: string, home: string): string {
  const inside = relativeTo(home, path);
  return path === home ? '~' : inside === path ? path : `~${path.slice(home.length)}`;
}

/** Plain text, since the editor parses Markdown on the host's thread, for 20 ms the first time. */
export function tooltipOf(node: Node, home: string): string | undefined {
  if (node.kind === 'folder') return printable(node.folder.path);
  return node.kind === 'session' ? sessionTooltip(node.row, home) : undefined;
}

function sessionTooltip(row: SessionRow, home: string): string {
  const { title, status, place, agentName, cwd, lastActiveAt, context, cost, key, agent } = row;
  const facts = {
    State: place === 'active' || place === 'elsewhere' ? `${status}; ${TINTS[place].words.toLowerCase()}` : status,
    Agent: agentName,
    Folder: cwd && shortPath(cwd, home),
    'Last active': lastActiveAt && moment(lastActiveAt),
    Context: context?.label,
    Cost: cost,
    Id: key.slice(agent.length + 1),
  };
  const lines = Object.entries(facts).flatMap(([label, text]) => (text ? `${label}: ${text}` : []));
  return [title, '', ...lines].map(printable).join('\n');
}

function folderLook({ folder, name, under, open, hasPanel }: Node & { kind: 'folder' }, home: string): Look {
  const { path, missing, branch, isFavourite, isAdded } = folder;
  const where = under === 'repository' || under === 'workspace' ? branch : shortPath(dirname(path), home);
  const flags = {
    folder: true,
    [missing ? 'missing' : 'present']: true,
    [isFavourite ? 'starred' : 'unstarred']: true,
    movable: under === 'favourites',
    added: isAdded,
    panel: hasPanel && !missing,
  };
  // The editor fades a description, and a dimmed one would be too faint to read.
  const facts = missing ? [] : [open > 0 && `${open} open`, where !== name && where];
  const symbol =
    under === 'repository' ? 'git-branch' : under === 'favourites' ? 'star-full' : branch ? 'repo' : 'symbol-folder';
  return {
    ...worded(
      missing ? `${name} (missing)` : name,
      facts.filter(Boolean).join(' · '),
      under === 'repository' && 'worktree',
    ),
    iconPath: icon(symbol, missing ? TINTS.missing.colour : undefined),
    resourceUri: missing ? tint('missing') : undefined,
    contextValue: Object.keys(flags)
      .filter((flag) => flags[flag])
      .join(' '),
  };
}

function sessionLook(node: Node & { kind: 'session' }): Look {
  const { row, figures } = node;
  const { place, state, title, actions } = row;
  const tinted = place === 'active' || place === 'elsewhere' ? place : null;
  return {
    ...worded(oneLine(title, LONGEST_LABEL) ?? '', figures, tinted && TINTS[tinted].words),
    iconPath: icon(iconOf(row), STATE_COLOURS[state]),
    resourceUri: tinted ? tint(tinted) : undefined,
    contextValue: ['session', place === null ? 'closed' : 'open', ...actions].join(' '),
    command: { command: 'lookout.goToRow', title: 'Go to Session', arguments: [node] },
  };
}

/** `unseen` is what only a colour or an icon shows. The space keeps two words apart for assistive tools. */
function worded(name: string, facts: string, unseen: string | false | null): Look {
  const [label, description] = [withoutIcons(name), withoutIcons(facts)];
  const accessibilityInformation = { label: [label, description, unseen].filter(Boolean).join(', ') };
  return { label, description: description && ` ${description}`, accessibilityInformation };
}

function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, colour === undefined ? undefined : new vscode.ThemeColor(colour));
}

function tint(name: keyof typeof TINTS): vscode.Uri {
  return vscode.Uri.from({ scheme: TINT_SCHEME, authority: name, path: '/row' });
}
