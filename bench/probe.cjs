// Stands in for the extension's entry point in a benchmark, and measures it from inside the extension host.
const { readFileSync, writeFileSync } = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const vscode = require('vscode');

/** The command palette that starts an action is no part of it. */
const PALETTE_CLOSES_MS = 400;
const now = () => performance.timeOrigin + performance.now();
const threadCpuMs = () => parseInt(readFileSync('/proc/thread-self/schedstat', 'utf8')) / 1e6;
const save = (results) => writeFileSync(process.env.LOOKOUT_PROBE, JSON.stringify({ pid: process.pid, ...results }));

// Lookout waits for a command, since the editor's own start-up would otherwise be charged to it.
exports.activate = (context) => {
  const { registerCommand, executeCommand } = vscode.commands;
  const actions = {
    Start: () => void require('./lookout-extension.cjs').activate(context),
    Dashboard: () => executeCommand('lookout.openDashboard'),
    Projects: () => executeCommand('lookout.showProjects'),
    List: () => executeCommand('lookout.listSessions'),
    Launcher: () => executeCommand('lookout.launch'),
    Search: () => executeCommand('lookout.searchSessions'),
    Conversation: () => executeCommand('lookout.openConversation', { session: process.env.LOOKOUT_PROBE_SESSION }),
    Detail: () => executeCommand('lookout.showDetail', { session: process.env.LOOKOUT_PROBE_SESSION }),
  };
  let measuring;
  save({});
  for (const [name, action] of Object.entries(actions)) {
    registerCommand(`lookout.benchmark${name}`, () => {
      save({});
      measuring = sleep(PALETTE_CLOSES_MS).then(() => measure(action));
    });
  }
  registerCommand('lookout.benchmarkEnd', () => measuring.then((finish) => finish()));
};

function measure(action) {
  const startedAt = now();
  action();
  const actionMs = now() - startedAt;

  // A gap between turns is the host's own work, plus any time that the browser beside it had both cores.
  const longest = { gapMs: 0, workMs: 0 };
  let last = null;
  const timer = setInterval(() => {
    const turn = { at: now(), cpu: threadCpuMs() };
    longest.gapMs = Math.max(longest.gapMs, last ? turn.at - last.at - 1 : 0);
    longest.workMs = Math.max(longest.workMs, last ? turn.cpu - last.cpu : 0);
    last = turn;
  }, 1);
  return () => {
    clearInterval(timer);
    save({ startedAt, actionMs, ...longest });
  };
}
