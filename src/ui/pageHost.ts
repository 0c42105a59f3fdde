// What the window does for each thing that a page may ask.
import * as vscode from 'vscode';
import type { EngineThread } from '../core/engineThread';
import { reordered, type Arrangement } from '../core/fleet/arrangement';
import { asText } from '../core/model/json';
import type { Session } from '../core/model/session';
import type { CardCommand } from '../protocol';
import type { Agents } from './agents';
import type { BoardHost } from './boardPage';
import type { Fleet } from './fleet/fleet';
import type { ReaderTabs } from './readerTabs';

const CARD_COMMANDS: readonly CardCommand[] = [
  'newSession',
  'newShell',
  'maximise',
  'rename',
  'pin',
  'clear',
  'close',
  'cancelHeld',
  'openPullRequest',
  'resume',
  'showProjects',
];

interface Window {
  engine: EngineThread;
  agents: Agents;
  fleet: Fleet;
  reader: ReaderTabs;
  sessionOf(key: string): Session | undefined;
  open(key: string): unknown;
  arrange(change: (arrangement: Arrangement) => Arrangement): void;
}

/** `app` is not used until a page speaks, so its parts can be made after this. */
export function hostForPages(app: Window, assets: string, ready: () => void): BoardHost {
  return {
    assets,
    ready,

    act({ type, id, ids, command, text }) {
      const session = asText(id);
      if (type === 'open' && session) app.open(session);
      if (type === 'reorder' && Array.isArray(ids))
        app.arrange((arrangement) => reordered(arrangement, ids.map(String)));
      const known = type === 'command' && CARD_COMMANDS.find((name) => name === command);
      if (known) void vscode.commands.executeCommand(`lookout.${known}`, { session, text });
    },

    /** The engine answers all but what only a guest knows. */
    ask(question, reply) {
      if (question.type === 'conversation' || question.type === 'item' || question.type === 'markdown') {
        const guest = app.agents.guest(question.id);
        if (guest?.isReadable) return guest.ask(question, () => app.sessionOf(question.id), reply);
      }
      return app.engine.ask(question, reply);
    },

    send(id, text) {
      const member = vscode.workspace.isTrusted ? app.fleet.memberOf(id) : undefined;
      member?.outbox?.send(text, text);
      member?.terminal?.show(true);
    },

    canResume: (id) =>
      vscode.workspace.isTrusted &&
      app.agents.launchable.some((agent) => id.startsWith(`${agent.id}:`) && agent.launcher.resumes),

    openReader: (place) => app.reader.open(place),
  };
}
