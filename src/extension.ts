import { homedir } from 'node:os';
import type * as vscode from 'vscode';
import type { LookoutApi } from './api';
import { App } from './ui/app';
import { registerCommands } from './ui/commands';
import { registerProjects } from './ui/projects/commands';

export function activate(context: vscode.ExtensionContext): LookoutApi {
  const app = new App(context, process.env, homedir());
  context.subscriptions.push(app, ...registerCommands(app), ...registerProjects(app));
  return { version: 1, registerProvider: (provider) => app.agents.register(provider) };
}
