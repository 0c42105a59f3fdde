import { homedir } from 'node:os';
import type * as vscode from 'vscode';
import { App } from './ui/app';
import { registerCommands } from './ui/commands';
import { registerProjects } from './ui/projects/commands';

export function activate(context: vscode.ExtensionContext): void {
  const app = new App(context, process.env, homedir());
  context.subscriptions.push(app, ...registerCommands(app), ...registerProjects(app));
}
